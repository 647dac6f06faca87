# What ./run or a DAG chose and found. Commit it with dvc.lock; docs/pipeline.md explains it.
format: 1
data: null
use_profile: null
instead_of: null
with_arithmodel: false
watch: []
models: null
