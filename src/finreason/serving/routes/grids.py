"""Making, filling, exporting and deleting grids."""

from typing import Annotated

from fastapi import HTTPException, Query, Response

from finreason.grid.plan import plan
from finreason.ops.log.library import Library, SavedGrid
from finreason.serving import schemas
from finreason.serving.grids import as_judged, fill_grid, open_grid
from finreason.serving.routes import Format, Running, api_router, download
from finreason.serving.views import grid_view

router = api_router()


def _checked(library: Library, body: schemas.GridRequest) -> SavedGrid:
    reports = list(dict.fromkeys(body.reports))
    wanted = plan(list(map(library.report, reports)), body.rows, body.periods, body.scale)
    periods = list(filter(str.strip, body.periods))
    name = body.name.strip() or wanted.columns[0].title + f" and {len(reports) - 1} more" * (len(reports) > 1)
    return SavedGrid(name, reports, wanted.rows, periods, body.scale)


@router.post("/v1/grids")
def new_grid(body: schemas.GridRequest, service: Running) -> schemas.Grid:
    """Save a grid. Its cells are empty until it is filled."""
    return grid_view(open_grid(service.library, service.library.save_grid(_checked(service.library, body))))


@router.get("/v1/grids")
def grids(service: Running) -> schemas.Grids:
    """The saved grids, newest first."""
    return schemas.Grids(
        grids=[schemas.GridName(id=key, name=g.name) for key, g in service.library.grids().items()]
    )


@router.get("/v1/grids/{grid}")
def stored_grid(grid: str, service: Running) -> schemas.Grid:
    """A grid as far as it is filled, with its corrections."""
    return grid_view(open_grid(service.library, grid))


@router.put("/v1/grids/{grid}")
def change_grid(grid: str, body: schemas.GridRequest, service: Running) -> schemas.Grid:
    """Change a grid's rows, reports, periods or scale. The cells that it already had keep their answers."""
    service.library.grid(grid)
    return stored_grid(service.library.save_grid(_checked(service.library, body), grid), service)


@router.post("/v1/grids/{grid}/fill")
def fill(grid: str, service: Running, seconds: Annotated[float, Query(ge=0, le=60)] = 20) -> schemas.Grid:
    """Answer empty cells for about `seconds`. Call it again until `done` is `total`."""
    fill_grid(service, grid, seconds)
    return stored_grid(grid, service)


@router.get("/v1/grids/{grid}/export.{kind}", response_class=Response)
def export_grid(grid: str, kind: Format, service: Running) -> Response:
    """In XLSX, each answer is a live formula over a sheet of its source figures."""
    found = open_grid(service.library, grid)
    if empty := found.plan.size - len(found.cells):
        raise HTTPException(409, f"the grid is not filled yet: {empty} of {found.plan.size} cells are left")
    return download(as_judged(found.plan, found.cells), found.saved.name, kind)


@router.delete("/v1/grids/{grid}", status_code=204)
def delete_grid(grid: str, service: Running) -> None:
    """Its answers and corrections stay in the log."""
    service.library.delete_grid(grid)
