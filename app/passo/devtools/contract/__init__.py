"""The contract checks: what Passo requires of every lesson, for each preset and in each language."""

from passo.devtools.contract.report import Failure, Report
from passo.devtools.contract.runner import check_lesson

__all__ = ["Failure", "Report", "check_lesson"]
