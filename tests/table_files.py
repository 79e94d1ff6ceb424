"""Builds workbooks, and posts files to the importer."""

import html
import io
import re
import zipfile
from dataclasses import dataclass

import openpyxl

from passo.runs.packing import unpack_params


def create_zip(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def create_xlsx(sheets, edit_workbook=None):
    """`sheets` maps each name to its rows."""
    workbook, file = openpyxl.Workbook(), io.BytesIO()
    workbook.remove(workbook.active)
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        for row in rows:
            sheet.append(row)
    if edit_workbook:
        edit_workbook(workbook)
    workbook.save(file)
    return file.getvalue()


def post_table(client, content, query=""):
    response = client.post(f"/api/tables?{query}", content=content)
    assert response.status_code == 200, response.text
    return response.json()


def read_table(client, content, query=""):
    response = post_table(client, content, query)
    return {"columns": response["columns"], "rows": response["rows"]}


def read_error(client, content, query=""):
    response = client.post(f"/api/tables?{query}", content=content)
    assert response.status_code == 422
    return response.json()["detail"][0]


@dataclass
class Preview:
    """The import dialog's response: its plain text, its error messages and its packed parameter updates."""

    text: str
    errors: list
    packed_changes: str | None

    @property
    def changes(self):
        assert self.packed_changes, self.errors
        return unpack_params(self.packed_changes)


def post_preview(client, slug, content, query="", link=""):
    response = client.post(f"/lessons/{slug}/table?link_bytes={len(link)}&{query}", content=link + content)
    assert response.status_code == 200
    packed = re.search(r'data-changes="([^"]*)"', response.text)
    return Preview(
        " ".join(html.unescape(re.sub("<[^>]*>", " ", response.text)).split()),
        [html.unescape(error) for error in re.findall(r'role="alert">([^<]*)', response.text)],
        packed and packed[1],
    )
