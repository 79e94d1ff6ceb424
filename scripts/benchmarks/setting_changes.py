"""Form inputs that force the server to compute a new run."""

import itertools
from collections.abc import Iterator

from passo.runs.errors import RequestError
from passo.runs.spec import RunSpec
from passo.web import form

PERTURBATION_DIVISOR = 1e5  # the nth value of a float differs from the original by a fraction n / 1e5


def generate_setting_changes(spec: RunSpec) -> Iterator[tuple[str, str]]:
    """Yield (field name, text) pairs, each of which gives an uncached run of about the same size as `spec`.

    The varied field is the seed, else a float, else an integer. A form with no numeric field yields
    the unselected choices of its menus.
    """
    localizer = spec.lesson.get_localizer("en")
    controls = form.create_controls(spec, localizer, {})
    numeric_controls = [
        control
        for control in controls
        if control.field_type.kind in ("number", "integer") and not control.choices
    ]
    if not numeric_controls:
        for menu in controls:
            would_discard_input = spec.changes and spec.params.get_form_field(menu.name).resets
            if not would_discard_input:
                yield from ((menu.name, choice) for choice in menu.choices if choice != menu.text)
        return
    control = min(
        numeric_controls, key=lambda control: (control.name != "seed", control.field_type.kind != "number")
    )
    for counter in itertools.count(2):
        if control.field_type.kind == "number":
            offset = counter / PERTURBATION_DIVISOR
            original = float(control.text or 0)
            text = str(original * (1 - offset) if original else offset)
        else:
            text = str(counter)
        try:
            form.read_form(spec, {control.name: text}, localizer)
        except RequestError:
            return  # an invalid value renders no new run to wait for
        yield control.name, text
