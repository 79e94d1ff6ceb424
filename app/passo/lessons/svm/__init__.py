"""Support vector machines."""

from collections.abc import Iterator, Sequence

import numpy as np

from passo.algorithms.svm.training import MAX_MOVES, Converged, MachineFinished, SvmStep, train_machines
from passo.lessons.svm.problem import SvmForm, SvmParams, SvmProblem
from passo.lessons.svm.view import SUPPORT_VECTOR_COUNT, SvmView
from passo.sdk import Lesson, Preset, RunResult, _, find_steps
from passo.sdk.points import (
    create_benchmark_classification,
    create_classification_import,
    create_point_variant,
)
from passo.sdk.previews import estimate_progress, has_many_rows


def generate_steps(problem: SvmProblem) -> Iterator[SvmStep]:
    return train_machines(problem.features, problem.machines, problem.kernel, problem.params.c)


def build_result(problem: SvmProblem, steps: Sequence[SvmStep]) -> RunResult:
    final_steps = find_steps(steps, MachineFinished)
    machines = [
        {
            "support": np.unique(machine.rows[step.alpha > 0]),
            "multipliers": np.bincount(machine.rows, step.alpha * machine.y, len(problem.features)),
            "b": step.b,
            "w": step.w if problem.is_linear else None,
            "moves": step.t,
        }
        for machine, step in zip(problem.machines, final_steps, strict=True)
    ]
    has_converged = all(isinstance(step, Converged) for step in final_steps)
    return RunResult("converged" if has_converged else "limit", {"machines": machines})


LESSON = Lesson(
    slug="svm",
    title=_("Support vector machines"),
    summary=_("Find the widest street between the classes, two multipliers at a time."),
    keywords=_("SVM SVR kernel margin SMO dual"),
    params_type=SvmParams,
    presets=(
        Preset("six", _("Six points, by hand")),
        Preset("soft", _("Overlap needs a soft margin"), {"shape": "mixed", "c": 1}),
        Preset("no-line", _("No line fits a ring"), {"shape": "rings", "c": 1}),
        Preset("polynomial", _("A polynomial kernel does"), {"shape": "rings", "kernel": "polynomial"}),
        Preset("rbf", _("RBF bends round the moons"), {"shape": "moons", "kernel": "rbf"}),
        Preset("islands", _("A large γ makes islands"), {"shape": "noisy", "kernel": "rbf", "gamma": 10}),
        Preset("rest", _("One against the rest"), {"shape": "three", "c": 1}),
        Preset("pairs", _("One against one"), {"shape": "three", "c": 1, "scheme": "pairs"}),
        Preset("tube", _("Regression: the ε tube"), {"shape": "wave", "kernel": "rbf"}),
    ),
    comparison_presets=(
        Preset("c-pair", _("A small and a large C"), {"shape": "mixed", "c": 0.03}, {"c": 10}),
        Preset("kernel-pair", _("Linear and RBF"), {"shape": "moons"}, {"kernel": "rbf"}),
    ),
    build_problem=SvmProblem,
    generate_steps=generate_steps,
    build_result=build_result,
    view_type=SvmView,
    form_type=SvmForm,
    iteration_label=_("round"),
    iteration_end_tags=("move", "converged"),
    metric=SUPPORT_VECTOR_COUNT,
    create_variant=create_point_variant,
    data_import=create_classification_import(is_class_optional=True, standardise=True, gamma=None, c=1),
    get_training_progress=lambda problem, step: estimate_progress(step.total_move_count, MAX_MOVES),
    is_slow=has_many_rows,
    create_benchmark_params=lambda fraction: create_benchmark_classification(fraction) | {"c": 1},
    thumbnail_position=1,
)
