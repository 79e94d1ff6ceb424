"""Runs a handler in another thread, between two bytecodes, as a signal handler runs in the main thread.

The handler may block, which suspends the thread, or raise. It is called at the thread's next function call or
loop iteration, so never between the end of a `with` block and the release of its lock. No hook is installed
until an interrupt is requested, so code that is not interrupted runs at full speed.
"""

import ctypes
import dis
import functools
import inspect
import sys
import threading
from collections.abc import Callable
from contextlib import nullcontext
from types import CodeType, FrameType
from typing import Any

Handler = Callable[[FrameType], None]
_thread_local = threading.local()


class InterruptTarget:
    """The calling thread. Until `close`, `interrupt` makes it call `handler` with its current frame."""

    def __init__(self, handler: Handler) -> None:
        self._thread_handle: int | None = _get_thread_handle()
        self._lock = threading.Lock()  # keeps the thread alive while its handle is in use
        _thread_local.handler = handler

    def interrupt(self) -> None:
        """Returns at once. A thread that is inside a C function calls the handler after that returns."""
        with self._lock:
            if self._thread_handle is not None:
                _install_hook(self._thread_handle)

    def close(self) -> None:
        """Must be called in the target thread."""
        with self._lock:
            self._thread_handle = _thread_local.handler = None
        _remove_hook()


def _call_handler(frame: FrameType) -> None:
    _remove_hook()
    if handler := getattr(_thread_local, "handler", None):
        handler(frame)


if sys.version_info >= (3, 12):
    _TOOL_ID = 4  # sys.monitoring reserves 0, 1, 2 and 5
    _pending_thread_ids: set[int] = set()
    _get_thread_handle = threading.get_ident

    def _install_hook(thread_handle: int) -> None:
        _pending_thread_ids.add(thread_handle)
        sys.monitoring.set_events(_TOOL_ID, sum(_CALLBACKS))

    def _remove_hook() -> None:
        _pending_thread_ids.discard(threading.get_ident())
        if not _pending_thread_ids:
            sys.monitoring.set_events(_TOOL_ID, 0)

    def _handle_call(_code: CodeType, _offset: int) -> None:
        if threading.get_ident() in _pending_thread_ids:
            _call_handler(sys._getframe(1))

    def _handle_jump(code: CodeType, source: int, destination: int) -> None:
        if threading.get_ident() not in _pending_thread_ids or destination > source:
            return
        # The compiler leaves some jumps out of their `try` block, where an exception would skip its cleanup.
        if _find_exception_handler(code, source) == _find_exception_handler(code, destination):
            _call_handler(sys._getframe(1))
        else:
            _thread_local.loop_start = (code, destination)

    def _handle_line(code: CodeType, _line_number: int) -> None:
        if threading.get_ident() in _pending_thread_ids:
            frame = sys._getframe(1)
            if getattr(_thread_local, "loop_start", None) == (code, frame.f_lasti):
                _call_handler(frame)

    def _find_exception_handler(code: CodeType, offset: int) -> int | None:
        entries = dis.Bytecode(code).exception_entries  # type: ignore[attr-defined]
        return next((entry.target for entry in entries if entry.start <= offset < entry.end), None)

    _CALLBACKS: dict[int, Callable[..., None]] = {
        sys.monitoring.events.PY_START: _handle_call,
        sys.monitoring.events.JUMP: _handle_jump,
        sys.monitoring.events.LINE: _handle_line,
    }
    sys.monitoring.use_tool_id(_TOOL_ID, "passo")
    for _event, _callback in _CALLBACKS.items():
        sys.monitoring.register_callback(_TOOL_ID, _event, _callback)

else:
    # Python 3.11 can set another thread's trace function only through its C API.
    _CTraceFunction = ctypes.PYFUNCTYPE(
        ctypes.c_int, ctypes.c_void_p, ctypes.py_object, ctypes.c_int, ctypes.c_void_p
    )
    _get_thread_handle = ctypes.PYFUNCTYPE(ctypes.c_void_p)(("PyThreadState_Get", ctypes.pythonapi))
    _set_trace = ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.c_void_p, _CTraceFunction, ctypes.c_void_p)(
        ("_PyEval_SetTrace", ctypes.pythonapi)
    )
    _BACKWARD_JUMPS = {code for name, code in dis.opmap.items() if "JUMP_BACKWARD" in name}
    _BACKWARD_JUMPS.remove(dis.opmap["JUMP_BACKWARD_NO_INTERRUPT"])

    def _install_hook(thread_handle: int) -> None:
        _set_trace(thread_handle, _start_tracing_pointer, None)

    def _remove_hook() -> None:
        if sys.gettrace() is _trace_frame:
            sys.settrace(None)

    def _start_tracing(_object: int, frame: FrameType, _event: int, _argument: int) -> int:
        """A ctypes callback cannot raise, so it installs a Python trace function, which can."""
        frame.f_trace, frame.f_trace_opcodes = _trace_frame, True
        sys.settrace(_trace_frame)
        return 0

    _start_tracing_pointer = _CTraceFunction(_start_tracing)

    def _trace_frame(frame: FrameType, event: str, _argument: Any) -> Any:
        code = frame.f_code
        # A generator also gets a "call" event when it is finalized, where an exception would be ignored.
        is_call = event == "call" and not code.co_flags & inspect.CO_GENERATOR
        if is_call or (event == "opcode" and code.co_code[frame.f_lasti] in _BACKWARD_JUMPS):
            _call_handler(frame)
            return None
        frame.f_trace_opcodes = True
        return _trace_frame

    # Python 3.11's cached_property holds one lock for all instances while it computes, so a suspended thread
    # would block every other. This removes the lock, as Python 3.12 does.
    functools.cached_property.lock = property(  # type: ignore[attr-defined]
        lambda _self: nullcontext(), lambda _self, _lock: None
    )
