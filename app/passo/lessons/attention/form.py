"""The attention lesson's form, whose word menus follow the sentence."""

from collections.abc import Collection, Mapping
from typing import Any, Self

from passo.lessons.attention.problem import AttentionProblem
from passo.problems.corpora import tokenize_line
from passo.sdk import InputError, Localizer, ParamUpdates, _
from passo.sdk.text import CorpusForm

WORD_FIELDS = ("word", "masked")


class AttentionForm(CorpusForm[AttentionProblem]):
    def get_choices(self, name: str, localizer: Localizer) -> Mapping[str, str]:
        if name in WORD_FIELDS:
            return {word: word for word in self.problem.words}
        return super().get_choices(name, localizer)

    def get_display_value(self, name: str) -> Any:
        problem = self.problem
        values = {
            "sentence": " ".join(problem.words),
            "other": " ".join(problem.other_words),
            "word": problem.focus_word,
            "masked": problem.masked_word,
        }
        return values[name] if name in values else super().get_display_value(name)

    def carry_over(self, previous: Self, changed_names: Collection[str]) -> ParamUpdates:
        """Keeps the chosen words that a new sentence still has, and resets `other` if it no longer fits."""
        if "corpus" in changed_names:
            return {}
        updates: dict[str, Any] = {}
        focus_word = self.problem.focus_word
        if "sentence" in changed_names:
            for name in WORD_FIELDS:
                previous_word = getattr(previous.params, name)
                if (
                    previous_word
                    and previous_word.lower() in self.problem.words
                    and name not in changed_names
                ):
                    updates[name] = previous_word
            focus_word = updates.get("word", focus_word).lower()
        other = self.params.other
        if not other or self.problem.is_other_context(tokenize_line(other), focus_word):
            return updates
        if "other" not in changed_names:
            return updates | {"other": None}
        message = _(
            "This sentence must contain “{word}”, and differ from the first. Change it, or choose another word."
        )
        raise InputError(message, field="other", word=focus_word)
