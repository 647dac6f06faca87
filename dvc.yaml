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
      - ${src}/data/benchmarks
      - ${src}/data/evidence.py
      - ${src}/data/fetch.py
      - ${src}/data/mangled.py
      - ${src}/data/readers/figures.py
      - ${src}/data/records.py
      - ${src}/data/sample.py
      - ${src}/data/stated.py
      - ${src}/numeric.py
      - ${src}/program
      - ${src}/stages/fetch.py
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
      - ${src}/data/benchmarks
      - ${src}/data/evidence.py
      - ${src}/data/fetch.py
      - ${src}/data/fixes.py
      - ${src}/data/labels.py
      - ${src}/data/mangled.py
      - ${src}/data/profile.py
      - ${src}/data/readers/figures.py
      - ${src}/data/records.py
      - ${src}/data/stated.py
      - ${src}/numeric.py
      - ${src}/ops/suites.py
      - ${src}/ops/validation.py
      - ${src}/program
      - ${src}/stages/validate.py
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
      - ${src}/data/curriculum.py
      - ${src}/data/profile.html
      - ${src}/data/profile.py
      - ${src}/data/profile_report.py
      - ${src}/data/records.py
      - ${src}/data/study.py
      - ${src}/stages/curriculum.py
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
      - ${src}/data/mangled.py
      - ${src}/data/records.py
      - ${src}/models
      - ${src}/numeric.py
      - ${src}/program
      - ${src}/stages/retriever.py
      - ${src}/training/lessons.py
      - ${src}/training/loop.py
      - ${src}/training/members.py
      - ${src}/training/muon.py
      - ${src}/training/negatives.py
      - ${src}/training/retriever.py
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
      - ${src}/data/mangled.py
      - ${src}/data/records.py
      - ${src}/models
      - ${src}/numeric.py
      - ${src}/program
      - ${src}/stages/generator.py
      - ${src}/training/generator.py
      - ${src}/training/holdout.py
      - ${src}/training/lessons.py
      - ${src}/training/likelihood.py
      - ${src}/training/loop.py
      - ${src}/training/members.py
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
      - ${src}/data/mangled.py
      - ${src}/data/records.py
      - ${src}/models
      - ${src}/numeric.py
      - ${src}/program
      - ${src}/stages/consistency.py
      - ${src}/training/consistency.py
      - ${src}/training/holdout.py
      - ${src}/training/lessons.py
      - ${src}/training/likelihood.py
      - ${src}/training/loop.py
      - ${src}/training/members.py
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
      - ${src}/answering/second_look.py
      - ${src}/data/mangled.py
      - ${src}/data/records.py
      - ${src}/models
      - ${src}/numeric.py
      - ${src}/program
      - ${src}/stages/bundle.py
      - ${src}/training/assemble.py
      - ${src}/training/judge.py
      - ${src}/training/lessons.py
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
      - ${src}/data/mangled.py
      - ${src}/data/records.py
      - ${src}/data/report.py
      - ${src}/evaluation
      - ${src}/models
      - ${src}/numeric.py
      - ${src}/program
      - ${src}/stages/evaluate.py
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
      - ${src}/stages/register.py
    outs:
      - reports/registration.json: {cache: false} # so that DVC never replays it in place of registering

  # ArthModel. Unless params.yaml switches it on, these stages do nothing. Their checkpoints are not outputs,
  # or a worker that lacks them would train again.
  arith_plan:
    cmd: ./run stage arith_plan
    deps:
      - params.yaml
      - ${src}/stages/arith_plan.py
    outs:
      - data/arith/plan

  arith_data:
    cmd: ./run stage arith_data
    deps:
      - data/arith/plan/data.json
      - ${src}/arith/calculator.py
      - ${src}/arith/data
      - ${src}/arith/postfix.py
      - ${src}/data/fetch.py
      - ${src}/data/records.py
      - ${src}/stages/arith_data.py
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
      - ${src}/data/records.py
      - ${src}/ops/suites.py
      - ${src}/stages/arith_validate.py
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
      - ${src}/data/records.py
      - ${src}/numeric.py
      - ${src}/training/loop.py
      - ${src}/training/muon.py
      - ${src}/stages/arith_module.py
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
      - ${src}/data/records.py
      - ${src}/models/bundle.py
      - ${src}/numeric.py
      - ${src}/training/loop.py
      - ${src}/training/muon.py
      - ${src}/stages/arith_adapters.py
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
      - ${src}/data/records.py
      - ${src}/evaluation
      - ${src}/models/bundle.py
      - ${src}/numeric.py
      - ${src}/program
      - ${src}/training/loop.py
      - ${src}/training/muon.py
      - ${src}/stages/arith_evaluate.py
    outs:
      - reports/arith/evaluation

  arith_register:
    cmd: ./run stage arith_register
    deps:
      - data/arith/sets
      - models/arith/bundle
      - reports/arith/evaluation
      - ${src}/stages/arith_register.py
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
