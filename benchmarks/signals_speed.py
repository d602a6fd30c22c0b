"""How the signal reader's time grows with a text's length: python -m benchmarks.signals_speed"""

import statistics
import time

from adapters.signals.reader import SignalReader
from adapters.signals.train import examples
from domain.signals import Party


def seconds(text: str) -> float:
    start = time.process_time()
    SignalReader().read(text, Party.CUSTOMER)
    return time.process_time() - start


def main() -> None:
    print(f"first message: {seconds('Great, it failed again.') * 1000:.0f} ms")
    messages = [example.text for example in examples()]
    print(f"short message, median: {statistics.median(map(seconds, messages[::3])) * 1000:.1f} ms")
    shapes = {
        "prose": " ".join(messages[::25]),
        "one word": "a",
        "digits": "1,",
        "spaces": " ",
        "lines": "not\n",
    }
    shapes |= {"negations": "not sue ", "Chinese": "客户不是", "tiny sentences": "a. "}
    for name, piece in shapes.items():
        small, large = (seconds((piece * size)[:size]) for size in (5_000, 50_000))
        print(f"{name}: 50,000 characters take {large:.2f} s, {large / small:.1f} times as long as 5,000")


if __name__ == "__main__":
    main()
