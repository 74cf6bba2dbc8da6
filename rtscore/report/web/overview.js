// The overview is plain HTML. This adds sorting, the choice of details, and links to the other views.

function sortBy(heading) {
  const body = heading.closest("table").tBodies[0], isNumeric = heading.classList.contains("number");
  const current = heading.getAttribute("aria-sort");
  const descending = current ? current === "ascending" : isNumeric;
  for (const other of heading.parentElement.children) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", descending ? "descending" : "ascending");
  const collator = new Intl.Collator(undefined, { numeric: true });
  const order = (a, b) => {
    if (!isNumeric) return (descending ? -1 : 1) * collator.compare(a.textContent, b.textContent);
    // Undefined values come last either way.
    if (!a.dataset.value || !b.dataset.value) return !a.dataset.value - !b.dataset.value;
    return (descending ? -1 : 1) * (a.dataset.value - b.dataset.value);
  };
  body.append(...[...body.rows].sort((a, b) => order(a.cells[heading.cellIndex], b.cells[heading.cellIndex])));
}

for (const heading of document.querySelectorAll(".sortable th")) {
  heading.replaceChildren(element("button", { onclick: () => sortBy(heading) }, ...heading.childNodes));
}

document.getElementById("detail")?.addEventListener("change", (event) => {
  for (const detail of document.querySelectorAll("[data-detail]")) {
    detail.hidden = Number(detail.dataset.detail) !== event.target.selectedIndex;
  }
});

const viewedNames = index.results.map((result) => new Set(result.recordings.map((each) => each.name)));
for (const cell of document.querySelectorAll("td[data-result]")) {
  const result = index.results[cell.dataset.result], name = cell.textContent;
  if (viewedNames[result.number].has(name)) {
    cell.replaceChildren(element("button", { class: "link", onclick: () => showView(result.view, result, name) }, ...cell.childNodes));
  }
}
