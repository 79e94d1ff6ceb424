"""The data dialog's preview of a file: how it was parsed, and how it would change the run's parameters."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from starlette.datastructures import QueryParams

from passo.i18n import InputError, Localizer
from passo.importers import ReadReport, Sheet, read_sheet
from passo.importers.options import DELIMITERS, parse_options
from passo.importers.report import format_ranges
from passo.runs.errors import RequestError
from passo.runs.packing import pack_params
from passo.runs.spec import RunSpec
from passo.sdk.column_selection import ColumnIndices, ColumnRequirement
from passo.sdk.data_import import DataImport
from passo.web.form import create_controls, get_value_label

# The parameters that hold the table itself. A change to any other is announced.
DATA_FIELDS = frozenset({"points", "labels", "classes", "axes", "table", "omitted_rows"})
FIRST_ROW_COUNT, LAST_ROW_COUNT = 4, 3
MAX_VALUE_LENGTH = 40  # characters of a changed setting's value


@dataclass
class TablePreview:
    requirements: Sequence[ColumnRequirement]
    report: ReadReport = field(default_factory=ReadReport)
    sheet: Sheet | None = None  # None if the read failed
    column_indices: ColumnIndices = field(default_factory=dict)
    errors: Mapping[str | None, str] = field(default_factory=dict)
    packed_changes: str | None = None  # None unless the lesson accepts the data
    omitted_rows: Sequence[int] = ()
    changed_settings: Sequence[str] = ()

    @property
    def delimiter_name(self) -> str | None:
        return next(
            (name for name, character in DELIMITERS.items() if character == self.report.delimiter), None
        )

    def list_row_indices(self) -> list[int | None]:
        """The first and last rows of the sheet. None stands for the rows between them."""
        indices = range(len(self.sheet.line_numbers) if self.sheet else 0)
        if len(indices) <= FIRST_ROW_COUNT + LAST_ROW_COUNT + 1:
            return [*indices]
        return [*indices[:FIRST_ROW_COUNT], None, *indices[-LAST_ROW_COUNT:]]

    @staticmethod
    def format_number(value: float, localizer: Localizer) -> str:
        """Every digit of `value`, without rounding."""
        return repr(value).replace("-", "−").replace(".", localizer.decimal_mark)

    def format_omitted_rows(self) -> str:
        return format_ranges(self.omitted_rows)

    def format_skipped_lines(self) -> str:
        return format_ranges(self.report.skipped_lines, None)


def build_table_preview(
    data_import: DataImport, spec: RunSpec, content: bytes, query: QueryParams, localizer: Localizer
) -> TablePreview:
    """Read the file `content`, and try the selected columns, or else each suggestion, with the run `spec`."""
    preview = TablePreview(data_import.requirements)
    try:
        sheet = preview.sheet = read_sheet(content, parse_options(query.multi_items()), preview.report)
    except InputError as error:
        preview.errors = RequestError(error).format_messages(localizer)
        return preview
    has_selection = "chosen" in query
    candidates = (
        [_parse_selection(data_import, sheet, query)]
        if has_selection
        else data_import.list_suggestions(sheet)
    )
    for column_indices in candidates:
        try:
            changes, omitted_rows = data_import.convert_to_params(sheet, column_indices)
            new_spec = spec.with_changes(changes)
        except (InputError, RequestError) as error:
            if not preview.errors:
                preview.column_indices, preview.errors = (
                    column_indices,
                    _describe_errors(error, spec, localizer),
                )
        else:
            preview.column_indices, preview.errors = column_indices, {}
            preview.packed_changes, preview.omitted_rows = pack_params(changes), omitted_rows
            preview.changed_settings = list(_describe_changed_settings(spec, new_spec, changes, localizer))
            break
    notes = preview.report.notes + data_import.describe_choice(sheet, preview.column_indices)
    error_text = " ".join(preview.errors.values())
    preview.report.notes = [note for note in notes if note.format_text(localizer) not in error_text]
    return preview


def _parse_selection(data_import: DataImport, sheet: Sheet, query: QueryParams) -> ColumnIndices:
    """Read the `column-NAME` fields of `query`, ignoring duplicate and invalid indices."""
    indices_by_text = {str(index): index for index in range(len(sheet.columns))}
    column_indices = {}
    for requirement in data_import.requirements:
        texts = dict.fromkeys(query.getlist(f"column-{requirement.name}"))
        indices = [indices_by_text[text] for text in texts if text in indices_by_text]
        column_indices[requirement.name] = indices if requirement.kind == "many" else indices[:1]
    return column_indices


def _describe_errors(
    error: InputError | RequestError, spec: RunSpec, localizer: Localizer
) -> dict[str | None, str]:
    """Return the messages by field. One about a setting outside the dialog also names that setting."""
    messages = (error if isinstance(error, RequestError) else RequestError(error)).format_messages(localizer)
    titles = {control.name: control.title for control in create_controls(spec, localizer, {})}
    for name, message in messages.items():
        if name in titles and name not in DATA_FIELDS:
            advice = localizer.format_text(
                "Close this dialog to change “{setting}”; the file stays here.", setting=titles[name]
            )
            messages[name] = f"{message} {advice}"
    return messages


def _describe_changed_settings(
    spec: RunSpec, new_spec: RunSpec, changes: Mapping[str, Any], localizer: Localizer
) -> Iterator[str]:
    """Yield "title: new value" for each parameter outside `DATA_FIELDS` that the import changes."""
    controls = {control.name: control for control in create_controls(new_spec, localizer, {})}
    for name in changes:
        old_value, new_value = getattr(spec.params, name), getattr(new_spec.params, name)
        if name in DATA_FIELDS or old_value == new_value:
            continue
        text = localizer.format_text("reset")
        if new_value is not None:
            if name not in controls:
                continue  # it has no effect with the other settings
            text = get_value_label(controls[name].text, controls[name].choices, localizer, MAX_VALUE_LENGTH)
        yield f"{localizer.translate(spec.params.get_form_field(name).title)}: {text}"
