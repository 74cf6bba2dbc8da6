"""GLM files: a rule on each line, `from => to / left __ right`, where square brackets protect spaces."""

import re

from rtscore.formats.source import Source
from rtscore.model.errors import InputError
from rtscore.text import markup
from rtscore.text.glm import Glm, Rule

# Its value is the quoted token, whatever stands between that and the key.
_HEADER = re.compile(r"\*\s*(\w+)(?:[^'\"]*['\"]([^'\"]*)|\W*(\w*))")
_SWITCHES = ("case_sensitive", "copy_no_hit")
_TRUTH = dict.fromkeys(("t", "true", "y", "yes"), True) | dict.fromkeys(("f", "false", "n", "no"), False)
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


def _truth(key: str, value: str) -> bool:
    if (truth := _TRUTH.get(value.strip().lower())) is None:
        raise InputError(f"this header is neither true nor false. Write it as * {key} = 'T' or 'F'")
    return truth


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
                if (key := header[1].lower()) in _SWITCHES:
                    headers[key] = _truth(key, header[2] or header[3] or "")
            elif line.strip():
                rules.append(_rule(line, applies_to))
        except re.error:
            source.problem(number, 'this is not a regular expression. Write one such as "ctm" or "ref|hyp"')
        except InputError as error:
            source.problem(number, error.message)
    if not rules and not source.problems:
        raise source.error(None, "holds no rules. Check the path, or leave out the GLM")
    return Glm(tuple(rules), headers.get("case_sensitive", True), headers.get("copy_no_hit", True))
