"""GLM files: a rule on each line, `from => to / left __ right`, where square brackets protect spaces."""

import re

from rtscore.formats.source import Source
from rtscore.model.errors import InputError
from rtscore.text import markup
from rtscore.text.glm import Glm, Rule

_HEADER = re.compile(r"\*\s*(\w+)\s*=?\s*['\"]?([^'\"]*)")
_APPLICATION = re.compile(r'INPUT_DEPENDENT_APPLICATION\s*=\s*"([^"]*)"', re.IGNORECASE)
_CONTEXT = re.compile(r"(.*)/([^/]*?)(?<![^\s\]/])(?:__|_(?![^\s\[]))([^/{}]*)")


def _unbracketed(text: str) -> str:
    text = text.strip()
    # NIST's own file leaves a bracket open.
    return text[1:].removesuffix("]") if text[:1] == "[" and "]" not in text[:-1] else text


def _rule(line: str, applies_to: str) -> Rule:
    source, arrow, rest = line.partition("=>")
    context = _CONTEXT.fullmatch(rest)
    target, left, right = context.groups() if context else (rest, "", "")
    rule = Rule._make([*map(_unbracketed, (source, target, left, right)), applies_to])
    if not arrow or not rule.source:
        raise InputError("this is not a rule. Write it as FROM => TO / [ ] __ [ ], or begin a comment with ;;")
    target = markup.recognise(rule.target)
    if re.search(r"(?<!\S)/(?!\S)|/\s*\[", target):
        raise InputError("this context cannot be read. Write it as / [ ] __ [ ], or alternatives as { a / b }")
    return rule._replace(target=target)


def read(source: Source) -> Glm:
    rules, headers = [], {}
    applies_to, comment = "", ";;"
    for number, line in source.lines():
        if number == 1 and "=>" not in line and re.match(r"[^\w\s*]", line):
            # The first line declares the comment marker.
            comment = ";;" if line.startswith(";;") else line.split()[0]
        line, _, remark = line.partition(comment)
        try:
            if application := _APPLICATION.search(remark):
                applies_to = re.compile(application[1]).pattern
            if "=>" not in line and (header := _HEADER.match(line.strip())):
                headers[header[1].lower()] = header[2].strip().upper()[:1] not in ("F", "N")
            elif line.strip():
                rules.append(_rule(line, applies_to))
        except re.error:
            source.problem(number, 'this is not a regular expression. Write one such as "ctm" or "ref|hyp"')
        except InputError as error:
            source.problem(number, error.message)
    return Glm(tuple(rules), headers.get("case_sensitive", True), headers.get("copy_no_hit", True))
