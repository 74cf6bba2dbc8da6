"""The commands that stand in for other tools. Each parses its own flags, and is imported only when it runs."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rtscore.compat.common import Outcome

TOPIC = "In place of other tools"
TOOLS = {
    "md-eval": "NIST's md-eval.pl, with its flags and its lines.",
    "md-eval-22": "The same, in the layout of dscore's md-eval-22.pl.",
    "dscore": "dscore's score.py, with its flags and its table.",
    "sclite": "NIST's sclite, with its flags and its reports.",
    "asclite": "NIST's asclite, with its flags and its reports.",
    "meeteval-wer": "meeteval-wer, with its flags and its JSON files.",
}


def _outcome(tool: str, arguments: list[str]) -> "Outcome":
    if tool in ("md-eval", "md-eval-22"):
        from rtscore.compat import md_eval

        return md_eval.run(tool, arguments)
    if tool == "dscore":
        from rtscore.compat import dscore

        return dscore.run(arguments)
    if tool == "meeteval-wer":
        from rtscore.compat import meeteval

        return meeteval.run(arguments)
    from rtscore.compat.sctk import command

    return command.run(tool, arguments)


def run_tool(tool: str, arguments: list[str]) -> None:
    from rtscore.cli.output import say
    from rtscore.formats.writing.output import refuse_overwriting, write_atomically

    outcome = _outcome(tool, arguments)
    for path in outcome.files:
        refuse_overwriting(path, outcome.inputs)
    for path, text in outcome.files.items():
        write_atomically(path, text)
    for warning in dict.fromkeys(outcome.warnings):
        say(f"warning: {warning}")
    for line in outcome.log:
        say(line)
    print(outcome.printed, end="")
