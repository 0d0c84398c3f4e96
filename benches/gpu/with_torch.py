"""The PyTorch peers. For each name on standard input, runs that peer and prints its seconds and a checksum."""

import sys

import torch

SIDE = 16384


def main() -> None:
    index = torch.arange(SIDE * SIDE, device="cuda").reshape(SIDE, SIDE)
    a, b, weights = (index % 1009).float(), (index % 997).float(), (index % 7).double()
    out, start, end = torch.empty_like(a), torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
    for name in sys.stdin:
        right = b.T if name.strip() == "transposed" else b[0]
        torch.add(a, right, out=out)
        start.record()
        for _ in range(5):
            torch.add(a, right, out=out)
        end.record()
        end.synchronize()
        print(start.elapsed_time(end) / 5e3, (out * weights).sum().item(), flush=True)


if __name__ == "__main__":
    main()
