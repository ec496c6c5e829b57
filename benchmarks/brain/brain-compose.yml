name: Benchmark
learning-mode: high
workflows:
  - workflows/answer.md
  - workflows/react.md
