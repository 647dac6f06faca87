"""What the log holds, as the API shows it."""

from typing import Any

from finreason.answering import Answer
from finreason.documents.outline import main_statements
from finreason.documents.report import Report
from finreason.ops.corrections import corrected_answer, located
from finreason.ops.corrections.cells import sheets_of
from finreason.ops.corrections.export import why_left_out
from finreason.ops.log.prediction_log import Feedback, LoggedAnswer
from finreason.serving import schemas
from finreason.serving.grids import OpenGrid, as_judged


class ReportView:
    def __init__(self, report: Report) -> None:
        self.report, self.sheets = report, sheets_of(report)

    def contents(self, report_id: str) -> schemas.Uploaded:
        report, statements = self.report, main_statements(self.report)
        excerpts = [
            schemas.Contents(
                title=item.title,
                rows=len(item.page.table),
                sheet=sheet.name if item.page.table else "",
                statement=statements.get(number),
                lines=[row[0] for row in item.page.table[1:]] or list(item.page.sentences),
            )
            for number, (item, sheet) in enumerate(zip(report.excerpts, self.sheets, strict=True))
        ]
        return schemas.Uploaded(
            id=report_id,
            name=report.name,
            company=report.cover.company,
            sha256=report.sha256,
            notes=list(report.notes),
            excerpts=excerpts,
            statements=list(statements),
        )

    def excerpt(self, number: int) -> schemas.ExcerptView:
        excerpt, sheet = self.report.excerpts[number], self.sheets[number]
        table = excerpt.page.table
        rows, columns = sheet.rulers(len(table), max(map(len, table), default=0))
        return schemas.ExcerptView.model_validate(
            {
                **vars(excerpt.page),
                **vars(excerpt),
                "shown": excerpt.shown or table,
                "prefix": self._prefix(number),
                "addresses": [
                    [sheet.addresses.get((r, c), "") for c in range(len(row))] for r, row in enumerate(table)
                ],
                "row_names": rows,
                "column_names": columns,
            }
        )

    def answer(self, logged: LoggedAnswer, feedback: Feedback | None = None) -> schemas.Answer:
        stamp = {
            "id": logged.id,
            "created_at": logged.created_at,
            "version": logged.model_version,
            "report": logged.report_id,
            "report_sha256": logged.report_sha256,
            "excerpt": logged.excerpt,
            "after": logged.earlier[-1] if logged.earlier else None,
            "after_question": logged.history[-1] if logged.history else None,
            "feedback": feedback and self.verdict(logged, feedback),
        }
        return schemas.Answer.model_validate({**self._working(logged.answer), **stamp})

    def verdict(self, logged: LoggedAnswer, feedback: Feedback) -> schemas.Recorded:
        corrected = corrected_answer(self.report, logged, feedback)
        candidates = [
            {**self._working(located(self.report, logged.questions, number, program)), "excerpt": number}
            for number, program in feedback.candidates
        ]
        return schemas.Recorded.model_validate(
            {
                **vars(feedback),
                "corrected": corrected and self._working(corrected),
                "candidates": candidates,
                "left_out": why_left_out(self.report, logged, feedback),
            }
        )

    def _prefix(self, number: int) -> str:
        """A report with one sheet needs none."""
        return self.sheets[number].prefix * (len({sheet.key for sheet in self.sheets if sheet.addresses}) > 1)

    def _working(self, answer: Answer) -> dict[str, Any]:
        evidence = [
            {
                **vars(item),
                "address": self.sheets[item.excerpt].addresses.get((item.row or 0, item.column or 0), ""),
            }
            for item in answer.evidence
        ]
        return {**vars(answer), "evidence": evidence}


def grid_view(found: OpenGrid) -> schemas.Grid:
    grid = as_judged(found.plan, found.cells)

    def cell(r: int, c: int) -> schemas.GridCell:
        shown = grid.rows[r].cells[c]
        logged, feedback = found.cells.get((r, c), (None, None))
        verdict = feedback and ("right" if feedback.right else "corrected" if feedback.program else "wrong")
        return schemas.GridCell.model_validate(
            {**vars(shown), "answer": logged and logged.id, "verdict": verdict}
        )

    return schemas.Grid(
        id=found.id,
        name=found.saved.name,
        reports=list(dict.fromkeys(found.report_ids)),
        periods=list(found.saved.periods),
        scale=found.saved.scale,
        columns=[
            schemas.GridColumn(report=report_id, title=column.title, period=column.period)
            for report_id, column in zip(found.report_ids, grid.columns, strict=True)
        ],
        rows=[
            schemas.GridRow(label=row.label, unit=row.unit, cells=[cell(r, c) for c in range(len(row.cells))])
            for r, row in enumerate(grid.rows)
        ],
        done=len(found.cells),
        total=found.plan.size,
    )
