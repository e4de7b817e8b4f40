"""How long `jitlings bench` takes from start to finish."""

import subprocess
import sys
import time

TARGET_S = 180

if __name__ == "__main__":
    start = time.perf_counter()
    subprocess.run([sys.executable, "-m", "jitlings", "bench"], check=True, capture_output=True)
    print(f"jitlings bench: {time.perf_counter() - start:.0f} s (target: under {TARGET_S} s)")
