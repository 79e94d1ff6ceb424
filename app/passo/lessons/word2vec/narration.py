"""The sentence and formula of each word2vec step."""

from passo.algorithms.word2vec import (
    Diverged,
    EpochCompleted,
    Finished,
    Predicted,
    Started,
    WeightsUpdated,
    WindowSelected,
    Word2VecStep,
)
from passo.lessons.word2vec.presenter import Word2VecPresenter
from passo.sdk import Floats, Highlight, Markup, Narration, StepContext, narrates

MAX_PRINTED_DIMENSIONS = 3


class Word2VecNarrator(Word2VecPresenter):
    @narrates(Started)
    def narrate_start(self, current: StepContext[Started]) -> Narration:
        sentence = self.localizer.format_message(
            "Each of the {n} words starts as a random vector of {d} numbers. So far, being close means nothing.",
            n=len(self.problem.vocabulary),
            d=self.params.dimensions,
        )
        return Narration(sentence, self._format_distance_and_loss(current))

    @narrates(WindowSelected)
    def narrate_window(self, current: StepContext[WindowSelected]) -> Narration:
        localizer, prediction = self.localizer, self.predict_window(current.step)
        inputs = Highlight(self.format_words(prediction.inputs))
        targets = Highlight(self.format_words(prediction.targets), "best")
        if self.params.method == "skip-gram":
            sentence = localizer.format_message(
                "Skip-gram takes the centre word, {inputs}, and must predict what stands beside it: {targets}.",
                inputs=inputs,
                targets=targets,
            )
        else:
            sentence = localizer.format_message(
                "CBOW takes the mean vector of the neighbours, {inputs}, and must predict the centre word, {targets}.",
                inputs=inputs,
                targets=targets,
            )
        return Narration(
            sentence, localizer.format_formula("h = {h}", h=Highlight(self._format_vector(prediction.h)))
        )

    @narrates(Predicted)
    def narrate_prediction(self, current: StepContext[Predicted]) -> Narration:
        localizer, prediction = self.localizer, self.predict_window(current.step)
        target = prediction.targets[0]
        sentence = localizer.format_message(
            "Each word's output vector u is scored against h. After the softmax, {target} gets {y}, and should get {d}.",
            target=Highlight(self.format_word(target), "best"),
            y=localizer.format_percent(prediction.y[target]),
            d=localizer.format_percent(prediction.d[target]),
        )
        u = self.problem.get_output_vector(current.step.w, target)
        products = [
            localizer.format_formula("{h:2p}·{u:2p}", h=h_k, u=u_k)
            for h_k, u_k in zip(prediction.h, u, strict=True)
        ]
        formula = localizer.format_formula(
            "h·u = {products} = {score:2}<br>y = e<sup>{score:2}</sup> / Σ e<sup>h·u</sup> = {y}",
            products=localizer.format_terms(products, max_count=MAX_PRINTED_DIMENSIONS),
            score=prediction.h @ u,
            y=Highlight(prediction.y[target], "best"),
        )
        return Narration(sentence, formula)

    @narrates(WeightsUpdated)
    def narrate_update(self, current: StepContext[WeightsUpdated]) -> Narration:
        localizer, previous_step = self.localizer, current.find_previous(Predicted)
        prediction = self.predict_window(previous_step)
        sentence = localizer.format_message(
            "The error moves {inputs} towards the output vectors of {targets}, and away from those of the words that it favoured wrongly.",
            inputs=Highlight(self.format_words(prediction.inputs)),
            targets=Highlight(self.format_words(prediction.targets), "best"),
        )
        word, target = prediction.inputs[0], prediction.targets[0]
        formula = localizer.format_formula(
            "{target}: d − y = {d} − {y} = {e}<br>Δh = η Σ (d − y) u<br>{word}: {old} → {new}",
            target=Highlight(self.format_word(target), "best"),
            d=prediction.d[target],
            y=prediction.y[target],
            e=prediction.d[target] - prediction.y[target],
            word=self.format_word(word),
            old=self._format_vector(self.problem.get_embeddings(previous_step.w)[word]),
            new=Highlight(self._format_vector(self.problem.get_embeddings(current.step.w)[word])),
        )
        return Narration(sentence, formula)

    @narrates(EpochCompleted)
    def narrate_epoch(self, current: StepContext[EpochCompleted]) -> Narration:
        word, neighbor = self._highlight_word_and_neighbor(current.index)
        sentence = self.localizer.format_message(
            "Epoch {epoch}: words with the same neighbours get the same pulls. The nearest to {word} is now {neighbor}.",
            epoch=current.step.epoch,
            word=word,
            neighbor=neighbor,
        )
        return Narration(sentence, self._format_distance_and_loss(current))

    @narrates(Diverged)
    def narrate_divergence(self, current: StepContext[Diverged]) -> Narration:
        sentence = self.localizer.format_message(
            "Diverged in epoch {epoch}: each step overshot further than the last, and a weight passed a million. Lower the rate.",
            epoch=current.step.epoch + 1,
        )
        return Narration(sentence, self._format_distance_and_loss(current))

    @narrates(Finished)
    def narrate_finish(self, current: StepContext[Finished]) -> Narration:
        word, neighbor = self._highlight_word_and_neighbor(current.index)
        sentence = self.localizer.format_message(
            "Training is over, and the nearest to {word} is {neighbor}. The vectors know only which words stand in the same places.",
            word=word,
            neighbor=neighbor,
        )
        return Narration(sentence, self._format_distance_and_loss(current))

    def _highlight_word_and_neighbor(self, step_index: int) -> tuple[Highlight, Highlight]:
        """The selected word, and its nearest neighbour at `step_index`."""
        word = self.problem.selected_word
        neighbor = self.find_neighbors(step_index).words[word]
        return Highlight(self.format_word(word)), Highlight(self.format_word(neighbor), "best")

    def _format_distance_and_loss(self, current: StepContext[Word2VecStep]) -> Markup:
        localizer = self.localizer
        word, neighbor = self._highlight_word_and_neighbor(current.index)
        distance = self.find_neighbors(current.index).distances[self.problem.selected_word]
        return localizer.format_formula(
            "‖{word} − {neighbor}‖ = {distance}<br>E = {E}",
            word=word,
            neighbor=neighbor,
            distance=localizer.format_compact(distance, 3),
            E=localizer.format_compact(current.step.E, 3),
        )

    def _format_vector(self, vector: Floats) -> str:
        """A vector with more than `MAX_PRINTED_DIMENSIONS` shows only its first two."""
        if len(vector) <= MAX_PRINTED_DIMENSIONS:
            return self.localizer.format_vector(vector, 2)
        return self.localizer.format_untranslated(
            "({first:2}{separator}\N{NO-BREAK SPACE}{second:2}{separator}\N{NO-BREAK SPACE}…)",
            first=vector[0],
            second=vector[1],
            separator=self.localizer.separator,
        )
