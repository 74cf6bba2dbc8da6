// Switching between views. Each is built when it is first shown.

const built = {};
let currentView = null;

function showView(name, result = undefined, recording = undefined) {
  for (const section of document.querySelectorAll("main > section")) section.hidden = section.id !== name;
  for (const tab of document.querySelectorAll("nav button")) tab.setAttribute("aria-current", tab.dataset.view === name);
  const isNew = name in views && !built[name];
  currentView = isNew ? built[name] = new views[name]() : built[name];
  if (isNew || result) currentView.open(result, recording);
  else currentView?.draw();
  scrollTo(0, 0);
}

for (const tab of document.querySelectorAll("nav button")) tab.onclick = () => showView(tab.dataset.view);

addEventListener("keydown", (event) => {
  if (!event.target.matches("input, select") && !event.ctrlKey && !event.metaKey && !event.altKey) currentView?.key?.(event.key);
});

// Phones change the height as they scroll. Only a new width needs a new layout.
let drawnWidth = innerWidth;
addEventListener("resize", () => {
  if (innerWidth !== drawnWidth) currentView?.draw();
  drawnWidth = innerWidth;
});

showView("overview");
