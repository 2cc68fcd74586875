"""Bricks on a Dask cluster. Workers read their own bricks, and own their OpenGL contexts."""

import collections
import contextlib
import functools
import itertools
import os
import re
from collections.abc import Iterator, Mapping
from typing import Any, cast

from mcubes_gpu.bricks.mesher import BrickMeshes, Mesher, mesh_brick
from mcubes_gpu.bricks.plan import Plan
from mcubes_gpu.core import Box, Error, InputError, cause_of, import_extra, quietly, track
from mcubes_gpu.core.box import describe_box
from mcubes_gpu.gl import GPU_VARIABLE, hardware_gpus, shared_device
from mcubes_gpu.marching_cubes.indexed import BrickMesh, BrickOptions
from mcubes_gpu.samples.missing import GapLevels
from mcubes_gpu.samples.settings import Settings
from mcubes_gpu.sources.array import ArraySource
from mcubes_gpu.sources.base import Source
from mcubes_gpu.sources.composite import CompositeSource
from mcubes_gpu.sources.splatting import ParticleSource
from mcubes_gpu.storage.portable import for_worker

_ADDRESS = re.compile(r"((tcp|tls|wss?)://)?([\w.-]+|\[[\w:]+\]):\d{1,5}")
_WORKER_TIMEOUT = 30  # seconds to wait for a worker when there is none
_MAX_LOCAL_WORKERS = 4


class _UndecidedError(Error):
    """A worker found missing samples, and only the whole volume shows what those stand for."""


@contextlib.contextmanager
def connected(given: Any) -> Iterator[Mesher]:
    """Yield a mesher on a client, at a scheduler's address, or with None on a new local cluster."""
    dask = import_extra("dask.distributed", "Dask", "dask")
    with contextlib.ExitStack() as stack:
        if given is None:
            given = stack.enter_context(_local_cluster(dask)).scheduler_address
        if isinstance(given, str):
            if not _ADDRESS.fullmatch(given):
                raise InputError(f"A scheduler's address is like tcp://host:8786, not {given!r}.")
            try:
                given = stack.enter_context(dask.Client(given, timeout=10, set_as_default=False))
            except (OSError, ValueError) as error:
                raise Error(f"Cannot reach a Dask scheduler at {given}: {error}.") from error
        if not isinstance(given, dask.Client):
            raise InputError(f"client must be a dask.distributed.Client, not {given!r}.")
        _await_a_worker(given)
        yield Mesher(functools.partial(_mesh_bricks, given))


@contextlib.contextmanager
def _local_cluster(dask: Any) -> Iterator[Any]:
    """Start a cluster, and undo the variables that Dask sets here, such as OMP_NUM_THREADS."""
    before = dict(os.environ)
    cluster = dask.LocalCluster(
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
        n_workers=min(os.cpu_count() or 1, _MAX_LOCAL_WORKERS),
        threads_per_worker=1,
    )
    changed = {name for name, _ in os.environ.items() - before.items()}
    try:
        with cluster:
            yield cluster
    finally:
        for name in changed:
            os.environ.pop(name, None)
        os.environ.update({name: before[name] for name in changed & before.keys()})


def _await_a_worker(client: Any) -> None:
    try:
        client.wait_for_workers(1, timeout=_WORKER_TIMEOUT)
    except TimeoutError as error:
        raise Error("The Dask cluster has no workers. Start one with `dask worker`.") from error


def _mesh_bricks(client: Any, plan: Plan, options: BrickOptions) -> BrickMeshes:
    """Yield the bricks in the plan's order, with only a few under way at a time."""
    if isinstance(plan.source, ParticleSource):
        raise InputError("Particles cannot be meshed on a cluster. Leave it out.")
    if plan.source.calls_back:
        _check_can_be_sent(plan.source)
    threads, waiting = client.nthreads(), collections.deque[Any]()
    ranks, ahead = _ranks(list(threads)), 2 * sum(threads.values()) + 1
    gaps: GapLevels | None = None  # undecided until a worker finds a missing sample

    def submit(brick: Box) -> Any:
        return _submit(client, plan, brick, options, ranks, gaps)

    submitted = map(submit, plan.bricks)
    try:
        for brick in track(plan.bricks, "Meshing"):
            try:
                waiting.extend(itertools.islice(submitted, ahead - len(waiting)))
                while (made := _result(client, waiting.popleft())) is None:
                    gaps = cast(ArraySource, plan.source).gap_levels()
                    waiting.appendleft(submit(brick))
            except Error:
                raise
            except Exception as error:  # whatever Dask, or a worker, raised
                where = f"samples {describe_box(brick)}"
                raise Error(f"The cluster failed on {where}. {cause_of(error)}") from error
            yield from made
    finally:
        with contextlib.suppress(Exception):  # the scheduler may be gone
            client.cancel(list(waiting))


def _check_can_be_sent(source: Source) -> None:
    try:
        import_extra("cloudpickle", "Dask", "dask").dumps(source)
    except Exception as error:  # pickling runs the user's own code
        raise InputError(
            f"{source.name} cannot be pickled, so it cannot be sent to a cluster. {cause_of(error)}"
        ) from error


def _submit(
    client: Any,
    plan: Plan,
    brick: Box,
    options: BrickOptions,
    ranks: Mapping[str, int],
    gaps: GapLevels | None,
) -> Any:
    from dask.delayed import delayed

    source, box, data = plan.source, plan.source.with_halo(brick), None
    if isinstance(source, ArraySource):
        data = for_worker(source.array(plan.settings.level), box)
        source = source.holding(box, None, functools.partial(_decided, gaps))
    elif isinstance(source, CompositeSource):
        source = source.holding(box)
    work = functools.partial(_on_worker, source, plan.settings, brick, options, ranks)
    with quietly():  # Dask warns of a large graph where that holds the samples
        return client.compute(delayed(work)(data))


def _decided(gaps: GapLevels | None) -> GapLevels:
    if gaps is None:
        raise _UndecidedError
    return gaps


def _result(client: Any, future: Any) -> list[BrickMesh] | None:
    while True:
        try:
            return cast(list[BrickMesh] | None, future.result(timeout=_WORKER_TIMEOUT))
        except TimeoutError:
            if future.status == "error":
                raise
            _await_a_worker(client)


def _ranks(addresses: list[str]) -> dict[str, int]:
    """Number each worker among those on its machine."""
    hosts = itertools.groupby(sorted(addresses), lambda address: address.rpartition(":")[0])
    return {address: rank for _, workers in hosts for rank, address in enumerate(workers)}


def _on_worker(
    source: Source,
    settings: Settings,
    box: Box,
    options: BrickOptions,
    ranks: Mapping[str, int],
    data: Any,
) -> list[BrickMesh] | None:
    """Mesh a brick, or return None if it must be sent again with the source's `gap_levels`."""
    from dask.distributed import get_worker

    _claim_gpu(ranks.get(get_worker().address, os.getpid()))
    if isinstance(source, ArraySource):
        source = source.holding(source.with_halo(box), data, source.gap_levels)
    try:
        return list(mesh_brick(source, settings, box, options))
    except _UndecidedError:
        return None


@functools.cache
def _claim_gpu(rank: int) -> None:
    if GPU_VARIABLE not in os.environ and len(gpus := hardware_gpus()) > 1:
        shared_device(gpus[rank % len(gpus)])
