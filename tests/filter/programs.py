"""Scripts that stand in for noisy programs."""

NOISY = """
i=0; while [ $i -lt 200 ]; do echo "tests/test_a.py::test_$i PASSED [ 10%]"; i=$((i+1)); done
echo "E   assert 80 == 90" >&2; echo "1 failed, 200 passed"; exit 3
"""
WAITING = """
trap 'echo ended > ended; exit 7' TERM INT USR1
echo $$ > started; echo listening
while :; do sleep 0.1; done
"""
