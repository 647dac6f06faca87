# The one definition of the pipeline: `dvc repro` and the Airflow tasks both run these stages.
# A stage depends on the code that decides its outputs; tests/stages/test_definition.py checks the lists.
vars:
  - src: src/finreason

stages:
  fetch:
    cmd: ./run stage fetch
    params:
      - profiles.${profile}.fetch
    deps:
      - data/choice
      - ${src}/datasets/benchmarks
      - ${src}/datasets/evidence.py
      - ${src}/datasets/fetch.py
      - ${src}/datasets/benchmarks/finqa_text.py
      - ${src}/documents/numerals.py
      - ${src}/datasets/records.py
      - ${src}/datasets/sample.py
      - ${src}/datasets/stated.py
      - ${src}/numeric.py
      - ${src}/program
      - ${src}/pipeline/data/fetch.py
    outs:
      - data/raw

  validate:
    cmd: ./run stage validate
    params:
      - profiles.${profile}.validate
    deps:
      - data/raw
      - data/incoming
      - expectations
      - ${src}/datasets/benchmarks
      - ${src}/datasets/evidence.py
      - ${src}/datasets/fetch.py
      - ${src}/datasets/fixes.py
      - ${src}/datasets/labels.py
      - ${src}/datasets/benchmarks/finqa_text.py
      - ${src}/datasets/profile.py
      - ${src}/documents/numerals.py
      - ${src}/datasets/records.py
      - ${src}/datasets/stated.py
      - ${src}/numeric.py
      - ${src}/ops/validation/suites.py
      - ${src}/ops/validation/checks.py
      - ${src}/program
      - ${src}/pipeline/data/validate.py
    outs:
      - data/validated
      - reports/validation
    metrics:
      - reports/validation.json

  curriculum:
    cmd: ./run stage curriculum
    params:
      - profiles.${profile}.curriculum
    deps:
      - data/validated
      - ${src}/datasets/curriculum.py
      - ${src}/datasets/profile.html
      - ${src}/datasets/profile.py
      - ${src}/datasets/profile_report.py
      - ${src}/datasets/records.py
      - ${src}/datasets/study.py
      - ${src}/pipeline/data/curriculum.py
    outs:
      - data/prepared
      - data/curriculum
      - reports/curriculum

  retriever:
    cmd: ./run stage retriever
    params:
      - profiles.${profile}.retriever
    deps:
      - data/prepared/train.jsonl
      - data/prepared/holdout.jsonl
      - ${src}/datasets/benchmarks/finqa_text.py
      - ${src}/datasets/records.py
      - ${src}/models
      - ${src}/numeric.py
      - ${src}/program
      - ${src}/pipeline/apollo/retriever.py
      - ${src}/training/examples.py
      - ${src}/training/loop.py
      - ${src}/training/ensemble.py
      - ${src}/training/muon.py
      - ${src}/training/objectives/negatives.py
      - ${src}/training/objectives/retriever.py
      - ${src}/training/synthetic
    outs:
      - models/retriever
      - reports/training/retriever.csv
      - checkpoints/${profile}/retriever: {persist: true, cache: false}

  generator:
    cmd: ./run stage generator
    params:
      - profiles.${profile}.generator
    deps:
      - data/prepared/train.jsonl
      - data/prepared/holdout.jsonl
      - models/retriever
      - ${src}/answering/candidates.py
      - ${src}/datasets/benchmarks/finqa_text.py
      - ${src}/datasets/records.py
      - ${src}/models
      - ${src}/numeric.py
      - ${src}/program
      - ${src}/pipeline/apollo/generator.py
      - ${src}/training/objectives/generator.py
      - ${src}/training/objectives/holdout.py
      - ${src}/training/examples.py
      - ${src}/training/objectives/likelihood.py
      - ${src}/training/loop.py
      - ${src}/training/ensemble.py
      - ${src}/training/muon.py
      - ${src}/training/synthetic
      - ${src}/training/targets.py
    outs:
      - models/generator
      - reports/training/generator.csv
      - checkpoints/${profile}/generator: {persist: true, cache: false}

  consistency:
    cmd: ./run stage consistency
    params:
      - profiles.${profile}.consistency
    deps:
      - data/prepared/train.jsonl
      - data/prepared/holdout.jsonl
      - models/retriever
      - models/generator
      - ${src}/answering/candidates.py
      - ${src}/datasets/benchmarks/finqa_text.py
      - ${src}/datasets/records.py
      - ${src}/models
      - ${src}/numeric.py
      - ${src}/program
      - ${src}/pipeline/apollo/consistency.py
      - ${src}/training/objectives/consistency.py
      - ${src}/training/objectives/holdout.py
      - ${src}/training/examples.py
      - ${src}/training/objectives/likelihood.py
      - ${src}/training/loop.py
      - ${src}/training/ensemble.py
      - ${src}/training/muon.py
      - ${src}/training/synthetic
      - ${src}/training/targets.py
    outs:
      - models/consistency
      - reports/training/consistency.csv
      - checkpoints/${profile}/consistency: {persist: true, cache: false}

  bundle:
    cmd: ./run stage bundle
    params:
      - profiles.${profile}.bundle
    deps:
      - data/raw/manifest.json
      - data/prepared/train.jsonl
      - data/prepared/holdout.jsonl
      - models/retriever
      - models/consistency
      - ${src}/answering/candidates.py
      - ${src}/answering/confidence.py
      - ${src}/answering/engine.py
      - ${src}/answering/reranking.py
      - ${src}/datasets/benchmarks/finqa_text.py
      - ${src}/datasets/records.py
      - ${src}/models
      - ${src}/numeric.py
      - ${src}/program
      - ${src}/pipeline/apollo/bundle.py
      - ${src}/training/assemble.py
      - ${src}/training/objectives/reranker.py
      - ${src}/training/examples.py
      - ${src}/training/synthetic
    outs:
      - models/bundle

  evaluate:
    cmd: ./run stage evaluate
    params: # these and the training data and code, for bundle.folds
      - profiles.${profile}.retriever
      - profiles.${profile}.generator
      - profiles.${profile}.consistency
      - profiles.${profile}.bundle
    deps:
      - data/prepared/train.jsonl
      - data/prepared/holdout.jsonl
      - data/prepared/dev.jsonl
      - models/bundle
      - ${src}/answering
      - ${src}/datasets/benchmarks/finqa_text.py
      - ${src}/datasets/records.py
      - ${src}/documents/report.py
      - ${src}/evaluation
      - ${src}/models
      - ${src}/numeric.py
      - ${src}/program
      - ${src}/pipeline/apollo/evaluate.py
      - ${src}/training
    outs:
      - reports/evaluation/results.jsonl
      - reports/evaluation/summary.json
      - reports/evaluation/coverage.json
      - reports/evaluation/slices.json
      - reports/evaluation/folds
    metrics:
      - reports/evaluation/metrics.json

  register:
    cmd: ./run stage register
    deps:
      - data/prepared
      - models/retriever # these three, to find the runs that trained them
      - models/generator
      - models/consistency
      - models/bundle
      - reports/evaluation/results.jsonl
      - reports/evaluation/folds
      - ${src}/pipeline/apollo/register.py
    outs:
      - reports/registration.json: {cache: false} # so that DVC never replays it in place of registering

  # ArthModel. Unless params.yaml switches it on, these stages do nothing. Their checkpoints are not outputs,
  # or a worker that lacks them would train again.
  arith_plan:
    cmd: ./run stage arith_plan
    deps:
      - params.yaml
      - ${src}/pipeline/arith/plan.py
    outs:
      - data/arith/plan

  arith_data:
    cmd: ./run stage arith_data
    deps:
      - data/arith/plan/data.json
      - ${src}/arith/calculator.py
      - ${src}/arith/data
      - ${src}/arith/postfix.py
      - ${src}/datasets/fetch.py
      - ${src}/datasets/records.py
      - ${src}/pipeline/arith/data.py
    outs:
      - data/arith/sets

  arith_validate:
    cmd: ./run stage arith_validate
    deps:
      - data/arith/sets
      - expectations/arithmetic.json
      - ${src}/arith/calculator.py
      - ${src}/arith/data
      - ${src}/arith/postfix.py
      - ${src}/datasets/records.py
      - ${src}/ops/validation/suites.py
      - ${src}/pipeline/arith/validate.py
    outs:
      - reports/arith/validation

  arith_module:
    cmd: ./run stage arith_module
    deps:
      - data/arith/plan/module.json
      - data/arith/sets
      - reports/arith/validation
      - ${src}/arith/calculator.py
      - ${src}/arith/converter.py
      - ${src}/arith/data/examples.py
      - ${src}/arith/train_module.py
      - ${src}/arith/weights.py
      - ${src}/datasets/records.py
      - ${src}/numeric.py
      - ${src}/training/loop.py
      - ${src}/training/muon.py
      - ${src}/pipeline/arith/module.py
    outs:
      - models/arith/module

  arith_adapters:
    cmd: ./run stage arith_adapters
    deps:
      - data/arith/plan/adapters.json
      - data/arith/sets
      - models/arith/module
      - ${src}/arith/calculator.py
      - ${src}/arith/converter.py
      - ${src}/arith/data/examples.py
      - ${src}/arith/language.py
      - ${src}/arith/model.py
      - ${src}/arith/postfix.py
      - ${src}/arith/tiny.py
      - ${src}/arith/train_adapters.py
      - ${src}/arith/train_module.py
      - ${src}/arith/weights.py
      - ${src}/arith/writing.py
      - ${src}/datasets/records.py
      - ${src}/models/bundle.py
      - ${src}/numeric.py
      - ${src}/training/loop.py
      - ${src}/training/muon.py
      - ${src}/pipeline/arith/adapters.py
    outs:
      - models/arith/bundle

  arith_evaluate:
    cmd: ./run stage arith_evaluate
    deps:
      - data/arith/sets
      - models/arith/bundle
      - ${src}/answering/answer.py
      - ${src}/arith/calculator.py
      - ${src}/arith/converter.py
      - ${src}/arith/data/examples.py
      - ${src}/arith/language.py
      - ${src}/arith/model.py
      - ${src}/arith/postfix.py
      - ${src}/arith/scoring.py
      - ${src}/arith/train_module.py
      - ${src}/arith/weights.py
      - ${src}/arith/writing.py
      - ${src}/datasets/records.py
      - ${src}/evaluation
      - ${src}/models/bundle.py
      - ${src}/numeric.py
      - ${src}/program
      - ${src}/training/loop.py
      - ${src}/training/muon.py
      - ${src}/pipeline/arith/evaluate.py
    outs:
      - reports/arith/evaluation

  arith_register:
    cmd: ./run stage arith_register
    deps:
      - data/arith/sets
      - models/arith/bundle
      - reports/arith/evaluation
      - ${src}/pipeline/arith/register.py
    outs:
      - reports/arith/registration: {cache: false}

metrics:
  - reports/arith/evaluation/metrics.json

plots:
  - Training loss:
      x: step
      y:
        reports/training/retriever.csv: loss
        reports/training/generator.csv: loss
        reports/training/consistency.csv: loss
  - Accuracy against coverage:
      x: coverage
      y: {reports/evaluation/coverage.json: accuracy}
  - Accuracy by slice:
      template: bar_horizontal
      x: accuracy
      y: {reports/evaluation/slices.json: slice}
