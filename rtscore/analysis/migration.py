"""What a result saved by an earlier release was scored with, in today's terms."""

from rtscore.metrics.registry import metric_named
from rtscore.model.lazy import Document
from rtscore.scoring.job import Job, signed_conventions, under_protocol

# 0.1.0 signed every convention, under these names. Only a protocol could set them.
_OLD_CONVENTIONS = {
    *("region", "map_after_collar", "merge_turns", "frame", "fixed_window"),
    *("grouping", "ties", "markup", "literal_phrases", "lexical_only", "file_order", "csrfilt"),
}


def signature_today(saved: Document) -> Document:
    """It equals a new result's signature only if the two numbers mean the same."""
    signature: Document = saved["signature"]
    if signature["version"] != "0.1.0":
        return signature
    metric, protocol = metric_named(saved["metric"]), signature.get("protocol")
    today = {name: value for name, value in signature.items() if name not in _OLD_CONVENTIONS}
    # An option that came later was at its default.
    today = Job(metric, {}).signature() | today
    if not metric.has_channels:
        del today["merge_channels"]
    if protocol in metric.protocols:
        today |= signed_conventions(under_protocol(metric, protocol))
    if metric.is_outdated is not None and metric.is_outdated(saved):
        today["definition"] = "0.1.0"
    return today
