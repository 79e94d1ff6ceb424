"""The sentence and formula of each attention step."""

import numpy as np

from passo.algorithms.arrays import argmax_with_tolerance
from passo.algorithms.attention import (
    ContextChanged,
    Masked,
    Normalized,
    Predicted,
    Projected,
    Scaled,
    Scored,
    Started,
    Summed,
    Trained,
    find_maskable_words,
)
from passo.lessons.attention.presenter import AttentionPresenter, quote_word
from passo.sdk import Highlight, Narration, StepContext, narrates

MAX_SUM_TERMS = 2


class AttentionNarrator(AttentionPresenter):
    @narrates(Started)
    def narrate_start(self, current: StepContext[Started]) -> Narration:
        sentence = self.localizer.format_message(
            "Each row is a word, and shows how much it attends to each column. The weights are still random, so this means nothing yet."
        )
        formula = "softmax(Q Kᵀ / √dₖ) V" if self.params.scaled else "softmax(Q Kᵀ) V"
        return Narration(sentence, self.localizer.format_formula(formula))

    @narrates(Trained)
    def narrate_training(self, current: StepContext[Trained]) -> Narration:
        localizer, step, state = self.localizer, current.step, self.states[current.index]
        if self.context.hide_answers:
            sentence = localizer.format_message(
                "The model practises guessing masked words. This is its attention after iteration {n}.",
                n=step.iteration,
            )
        else:
            sentence = localizer.format_message(
                "The model practises guessing masked words. After iteration {n}, {word} gives {percentage} of its attention to {top_word}.",
                n=step.iteration,
                word=state.quoted_word,
                percentage=localizer.format_percent(state.top_weight),
                top_word=state.quoted_top_word,
            )
        return Narration(sentence, localizer.format_formula("E = {E}", E=step.E))

    @narrates(Projected)
    def narrate_projection(self, current: StepContext[Projected]) -> Narration:
        localizer, step, state = self.localizer, current.step, self.states[current.index]
        sentence = localizer.format_message(
            "Each word gets a query (what it looks for), a key (what it offers) and a value (what it passes on)."
        )
        formula = localizer.format_formula(
            "{word}: q = {q}<br>k = {k}<br>v = {v}",
            word=state.quoted_word,
            q=localizer.format_vector(step.Q[state.i], 2),
            k=localizer.format_vector(step.K[state.i], 2),
            v=localizer.format_vector(step.V[state.i], 2),
        )
        return Narration(sentence, formula)

    @narrates(Scored)
    def narrate_score(self, current: StepContext[Scored]) -> Narration:
        localizer, step, state = self.localizer, current.step, self.states[current.index]
        is_focus = step.i == self.problem.focus_index
        j = step.j if is_focus else state.top_index
        key, score = quote_word(state.labels[j], "done"), Highlight(step.s[j])
        if is_focus:
            sentence = localizer.format_message(
                "The query of {word} meets the key of {key}. Their dot product is {s:2}: the higher, the more relevant.",
                word=state.quoted_word,
                key=key,
                s=score,
            )
        else:
            sentence = localizer.format_message(
                "Now {word} asks. Its query is scored against every key, and that of {key} fits best.",
                word=state.quoted_word,
                key=key,
            )
        products = [
            localizer.format_formula("{q:2p}·{k:2p}", q=q, k=k)
            for q, k in zip(state.attention.Q[step.i], state.attention.K[j], strict=True)
        ]
        formula = localizer.format_formula(
            "q·k = {terms} = {s:2}", terms=localizer.format_terms(products), s=score
        )
        return Narration(sentence, formula)

    @narrates(Scaled)
    def narrate_scaling(self, current: StepContext[Scaled]) -> Narration:
        localizer, state = self.localizer, self.states[current.index]
        j, top_word = state.top_index, state.quoted_top_word
        score = current.find_previous(Scored).s[j]
        if self.params.scaled:
            sentence = localizer.format_message(
                "Divide the scores by √2, since a key has 2 numbers. Longer keys give larger scores, which would saturate the softmax."
            )
            formula = localizer.format_formula(
                "{top_word}: {s:2} / √2 = {scaled:2}",
                top_word=top_word,
                s=score,
                scaled=Highlight(current.step.s[j]),
            )
        else:
            sentence = localizer.format_message(
                "Scaling is switched off, so the scores go to the softmax as they are."
            )
            formula = localizer.format_formula("{top_word}: {s:2}", top_word=top_word, s=score)
        return Narration(sentence, formula)

    @narrates(Normalized)
    def narrate_softmax(self, current: StepContext[Normalized]) -> Narration:
        localizer, state = self.localizer, self.states[current.index]
        j, scores = state.top_index, current.find_previous(Scaled).s
        sentence = localizer.format_message(
            "The softmax turns the scores into weights that add up to 1. {word} gives the most, {percentage}, to {top_word}.",
            word=state.quoted_word,
            percentage=localizer.format_percent(state.top_weight),
            top_word=state.quoted_top_word,
        )
        formula = localizer.format_formula(
            "α = e<sup>s</sup> / Σ e<sup>s</sup><br>= e<sup>{s:2}</sup> / {total} = {alpha:2}",
            s=scores[j],
            total=localizer.format_exponential(float(np.logaddexp.reduce(scores)), 2),
            alpha=Highlight(current.step.alpha[j]),
        )
        return Narration(sentence, formula)

    @narrates(Summed)
    def narrate_sum(self, current: StepContext[Summed]) -> Narration:
        localizer, state = self.localizer, self.states[current.index]
        alpha, V = current.find_previous(Normalized).alpha, state.attention.V
        terms: list[str] = [
            localizer.format_formula("{alpha:2}·{v}", alpha=alpha[j], v=localizer.format_vector(V[j], 2))
            for j in state.ranked_indices[:MAX_SUM_TERMS]
        ]
        if len(alpha) > MAX_SUM_TERMS:
            terms.append("…")
        sentence = localizer.format_message(
            "The new {word} is the mean of all the values, with those weights. The value of {top_word} pulls hardest.",
            word=state.quoted_word,
            top_word=state.quoted_top_word,
        )
        formula = localizer.format_formula(
            "z = {terms}<br>= {z}",
            terms=localizer.format_terms(terms),
            z=Highlight(localizer.format_vector(current.step.z, 2)),
        )
        return Narration(sentence, formula)

    @narrates(ContextChanged)
    def narrate_context_change(self, current: StepContext[ContextChanged]) -> Narration:
        localizer, state, main = self.localizer, self.states[current.index], self.get_main_state(current)
        if sorted(state.labels) == sorted(main.labels):
            sentence = localizer.format_message(
                "The same words in another order give {word} the very same vector. That is why transformers add each word's position.",
                word=state.quoted_word,
            )
        else:
            sentence = localizer.format_message(
                "In this sentence, {word} has the same query but other words to look at. It attends most to {top_word}, and gets another vector.",
                word=state.quoted_word,
                top_word=state.quoted_top_word,
            )
        formula = localizer.format_formula(
            "z₁ = {z1}<br>z₂ = {z2}",
            z1=Highlight(localizer.format_vector(main.z, 2), "best"),
            z2=Highlight(localizer.format_vector(state.z, 2)),
        )
        return Narration(sentence, formula)

    @narrates(Masked)
    def narrate_masking(self, current: StepContext[Masked]) -> Narration:
        localizer, state = self.localizer, self.states[current.index]
        sentence = localizer.format_message(
            "Hide {masked_word} behind a mask. The mask asks like any word, and gives {percentage} of its attention to {top_word}.",
            masked_word=quote_word(self.problem.masked_word, "best"),
            percentage=localizer.format_percent(state.top_weight),
            top_word=state.quoted_top_word,
        )
        formula = localizer.format_formula("z = {z}", z=Highlight(localizer.format_vector(state.z, 2)))
        return Narration(sentence, formula)

    @narrates(Predicted)
    def narrate_prediction(self, current: StepContext[Predicted]) -> Narration:
        localizer, problem, p = self.localizer, self.problem, current.step.p
        guess_index = int(argmax_with_tolerance(p))
        target_index = problem.vocabulary.index(problem.masked_word)
        guess = quote_word(problem.vocabulary[guess_index])
        percentage = localizer.format_percent(p[guess_index])
        masked_word = quote_word(problem.masked_word, "best")
        if guess_index == target_index and problem.words in problem.added_sentences:
            sentence = localizer.format_message(
                "The model guesses {guess}, with {p}. It is right, but it has seen this sentence: one with new words joins the training text.",
                guess=guess,
                p=percentage,
            )
        elif guess_index == target_index:
            sentence = localizer.format_message(
                "From that z alone, the model guesses {guess}, with {p}, and it is right. It learnt that from the text alone.",
                guess=guess,
                p=percentage,
            )
        elif target_index in find_maskable_words(problem.encoded_corpus):
            sentence = localizer.format_message(
                "From that z alone, the model guesses {guess}, with {p}. The word was {masked_word}.",
                guess=guess,
                p=percentage,
                masked_word=masked_word,
            )
        else:
            sentence = localizer.format_message(
                "The model guesses {guess}, and misses. Training masks only rare words, so it never practised {masked_word}.",
                guess=guess,
                masked_word=masked_word,
            )
        formula = localizer.format_formula(
            "p = softmax(z U + b)<br>p({masked_word}) = {p}", masked_word=masked_word, p=p[target_index]
        )
        return Narration(sentence, formula)
