"""The process behind `unstencil` and `python -m unstencil`. It imports nothing until Ctrl-C has been made quiet."""

import gc
import sys

_INTERRUPTED = 130
_OBJECTS_BETWEEN_COLLECTIONS = 20_000
"""With Python's 700, much of the start goes on looking for garbage among modules, which have none."""


class _Interrupts:
    """Notes a Ctrl-C. A module that is being imported may turn the `KeyboardInterrupt` into any other error."""

    def __init__(self) -> None:
        self.seen = False

    def watch(self) -> None:
        import signal

        if signal.getsignal(signal.SIGINT) is signal.default_int_handler:  # A background job ignores it.
            signal.signal(signal.SIGINT, self._note)

    def _note(self, number: int, frame: object) -> None:
        self.seen = True
        sys.excepthook = lambda *_: None
        sys.unraisablehook = lambda _: None
        raise KeyboardInterrupt


def main() -> None:
    interrupts = _Interrupts()
    try:
        interrupts.watch()
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
        from unstencil import cli

        cli.main(prog_name="unstencil")
    except BaseException as error:
        has_ended_well = isinstance(error, SystemExit) and not error.code  # Ctrl-C is how `serve` is meant to end.
        if isinstance(error, KeyboardInterrupt) or (interrupts.seen and not has_ended_well):
            sys.exit(_INTERRUPTED)
        raise
    finally:
        gc.freeze()  # Looking for garbage on the way out takes a fifth as long as all the imports did.


if __name__ == "__main__":
    main()
