"""Reads results and measured lines."""

import re

from . import _checks, _core
from ._paths import FilePath, existing
from ._result import Result
from ._running import warn
from ._scene import Scene

# The library's messages name the command line's options, which have the same names as the arguments here.
_OPTION = re.compile(r"--(channel|samples|sample-interval|spacing|offset|survey)\b")


def open(
    path: FilePath,
    *,
    channel: int | None = None,
    samples: int | None = None,
    sample_interval: float | None = None,
    spacing: float | None = None,
    offset: float | None = None,
    survey: str | None = None,
) -> Result:
    """Read a result of Groundwave or gprMax, or a measured line.

    A measured line may be GSSI DZT, Sensors & Software DT1, MALÅ RD3 or RD7, ImpulseRadar IPRB, or SEG-Y. Its samples
    are the instrument's signed counts. The keywords correct its headers, and a warning names the one that is needed.

    Args:
        path: The file. Its extension tells its format.
        channel: Which channel of a DZT file to read, counted from 0.
        samples: The number of samples in a trace.
        sample_interval: The time between two samples, in seconds.
        spacing: The distance between two traces, in metres.
        offset: The distance between the antennas, in metres.
        survey: ``"profile"``, ``"cmp"`` or ``"warr"``.
    """
    file = existing(path)
    corrections = {
        "channel": None if channel is None else _checks.whole("channel", channel, 0),
        "samples": None if samples is None else _checks.whole("samples", samples),
        "sample_interval": sample_interval,
        "spacing": spacing,
        "offset": offset,
        "survey": survey,
    }
    try:
        fields, stored, warnings = _core.open_result(file, file.parent, corrections)
    except ValueError as error:
        message = _with_keywords(str(error))
        if channel is not None and "no channel" in message:
            message += f" (counted from 1, and so not `channel={channel}`, which counts from 0)"
        raise (_core.SceneError if isinstance(error, _core.SceneError) else ValueError)(message) from None
    warn(map(_with_keywords, warnings))
    if stored is None:
        result = Result._of(fields)
    else:
        (settings, _), fingerprint = stored
        result = Result._of(fields, Scene._of(settings, file.parent), fingerprint)
    result._spacing = spacing
    result._path = file
    return result


def _with_keywords(message: str) -> str:
    return _OPTION.sub(lambda option: f"`{option[1].replace('-', '_')}=`", message)
