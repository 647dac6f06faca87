# Written by `./run define` from the table in src/finreason/ops/stages.py. Edit that, not this.
vars:
- data/choice.yaml
stages:
  watch:
    foreach: ${watch}
    do:
      cmd: ./run stage watch
      always_changed: true
      outs:
      - data/choice.yaml:
          cache: false
          persist: true
  plan:
    cmd: ./run stage plan
    deps:
    - params.yaml
    - data/choice.yaml
    - src/finreason/ops/stages.py
    - src/finreason/models/bundle.py
    - src/finreason/ops/registry/__init__.py
    - src/finreason/ops/registry/direct.py
    - src/finreason/ops/registry/relocation.py
    - src/finreason/ops/runs/outside.py
    - src/finreason/pipeline/arith/plan.py
    - src/finreason/pipeline/data/plan.py
    outs:
    - data/plan
  fetch:
    cmd: ./run stage fetch
    deps:
    - data/plan/data.json
    - src/finreason/datasets/written/questions.jsonl
    - src/finreason/datasets/written/fixes.jsonl
    - data/plan/fetch.json
    - src/finreason/datasets/benchmarks
    - src/finreason/datasets/evidence.py
    - src/finreason/datasets/fetch.py
    - src/finreason/datasets/filings/pins.py
    - src/finreason/datasets/filings/pins.tsv
    - src/finreason/datasets/filings/sample.py
    - src/finreason/datasets/filings/store.py
    - src/finreason/datasets/fixes.py
    - src/finreason/datasets/records.py
    - src/finreason/datasets/sample.py
    - src/finreason/datasets/stated.py
    - src/finreason/datasets/written
    - src/finreason/documents/figures.py
    - src/finreason/documents/numerals.py
    - src/finreason/documents/page.py
    - src/finreason/documents/periods.py
    - src/finreason/documents/report.py
    - src/finreason/documents/tags.py
    - src/finreason/numeric.py
    - src/finreason/pipeline/data/fetch.py
    - src/finreason/program/__init__.py
    - src/finreason/program/equivalence.py
    - src/finreason/program/execute.py
    - src/finreason/program/infix.py
    - src/finreason/program/operators.py
    - src/finreason/program/syntax.py
    outs:
    - data/raw
  validate:
    cmd: ./run stage validate
    deps:
    - data/raw
    - data/incoming
    - expectations
    - data/plan/validate.json
    - src/finreason/datasets/benchmarks
    - src/finreason/datasets/evidence.py
    - src/finreason/datasets/fetch.py
    - src/finreason/datasets/filings/pins.py
    - src/finreason/datasets/filings/pins.tsv
    - src/finreason/datasets/filings/store.py
    - src/finreason/datasets/fixes.py
    - src/finreason/datasets/labels.py
    - src/finreason/datasets/profile.py
    - src/finreason/datasets/records.py
    - src/finreason/datasets/stated.py
    - src/finreason/documents/figures.py
    - src/finreason/documents/numerals.py
    - src/finreason/documents/page.py
    - src/finreason/documents/periods.py
    - src/finreason/documents/report.py
    - src/finreason/documents/tags.py
    - src/finreason/numeric.py
    - src/finreason/ops/validation/checks.py
    - src/finreason/ops/validation/data_docs.py
    - src/finreason/ops/validation/suites.py
    - src/finreason/pipeline/data/incoming.py
    - src/finreason/pipeline/data/validate.py
    - src/finreason/program/__init__.py
    - src/finreason/program/equivalence.py
    - src/finreason/program/execute.py
    - src/finreason/program/infix.py
    - src/finreason/program/operators.py
    - src/finreason/program/syntax.py
    outs:
    - data/validated
    - reports/validation
    - reports/validation.json
  filings:
    cmd: ./run stage filings
    deps:
    - data/raw
    - data/incoming
    - expectations
    - data/plan/validate.json
    - src/finreason/datasets/benchmarks
    - src/finreason/datasets/evidence.py
    - src/finreason/datasets/filings/facts.py
    - src/finreason/datasets/filings/line_labels.py
    - src/finreason/datasets/filings/pins.py
    - src/finreason/datasets/filings/pins.tsv
    - src/finreason/datasets/filings/store.py
    - src/finreason/datasets/labels.py
    - src/finreason/datasets/profile.py
    - src/finreason/datasets/records.py
    - src/finreason/datasets/stated.py
    - src/finreason/documents/figures.py
    - src/finreason/documents/numerals.py
    - src/finreason/documents/page.py
    - src/finreason/documents/periods.py
    - src/finreason/documents/report.py
    - src/finreason/documents/tags.py
    - src/finreason/numeric.py
    - src/finreason/ops/validation
    - src/finreason/pipeline/data/filings.py
    - src/finreason/pipeline/data/incoming.py
    - src/finreason/program/__init__.py
    - src/finreason/program/equivalence.py
    - src/finreason/program/execute.py
    - src/finreason/program/infix.py
    - src/finreason/program/operators.py
    - src/finreason/program/syntax.py
    - src/finreason/readers/__init__.py
    - src/finreason/readers/blocks.py
    - src/finreason/readers/delimited.py
    - src/finreason/readers/edgar.py
    - src/finreason/readers/excerpts.py
    - src/finreason/readers/html
    - src/finreason/readers/layout.py
    - src/finreason/readers/limits.py
    - src/finreason/readers/markdown.py
    - src/finreason/readers/pdf/__init__.py
    - src/finreason/readers/record.py
    - src/finreason/readers/sheets.py
    - src/finreason/readers/tables
    - src/finreason/readers/text.py
    - src/finreason/readers/wording.py
    - src/finreason/readers/xbrl.py
    - src/finreason/readers/xlsx
    outs:
    - data/filings
    - reports/filings
    - reports/filings.json
  curriculum:
    cmd: ./run stage curriculum
    deps:
    - data/validated
    - data/plan/curriculum.json
    - src/finreason/datasets/curriculum.py
    - src/finreason/datasets/profile.html
    - src/finreason/datasets/profile.py
    - src/finreason/datasets/profile_report.py
    - src/finreason/datasets/records.py
    - src/finreason/datasets/study.py
    - src/finreason/documents/page.py
    - src/finreason/pipeline/data/curriculum.py
    outs:
    - data/prepared
    - data/curriculum
    - reports/curriculum
  retriever:
    cmd: ./run stage retriever
    deps:
    - data/prepared/train.jsonl
    - data/prepared/holdout.jsonl
    - data/plan/retriever.json
    - src/finreason/datasets/benchmarks/finqa_text.py
    - src/finreason/datasets/records.py
    - src/finreason/datasets/written
    - src/finreason/documents/page.py
    - src/finreason/documents/periods.py
    - src/finreason/features/history.py
    - src/finreason/features/inputs.py
    - src/finreason/features/items.py
    - src/finreason/features/lexicon.py
    - src/finreason/features/page_view.py
    - src/finreason/features/query.py
    - src/finreason/features/sentence_lists.py
    - src/finreason/features/table_view.py
    - src/finreason/features/vocabulary.py
    - src/finreason/features/words.py
    - src/finreason/models/batch.py
    - src/finreason/models/decoding/choices.py
    - src/finreason/models/decoding/prefix_features.py
    - src/finreason/models/decoding/problem.py
    - src/finreason/models/design.py
    - src/finreason/models/legacy
    - src/finreason/models/numpy/encoder.py
    - src/finreason/models/numpy/layers.py
    - src/finreason/models/numpy/pointer.py
    - src/finreason/models/retrieval.py
    - src/finreason/models/torch/encoder.py
    - src/finreason/models/torch/generator.py
    - src/finreason/models/torch/pretrained.py
    - src/finreason/models/torch/retriever.py
    - src/finreason/models/torch/storage.py
    - src/finreason/numeric.py
    - src/finreason/pipeline/apollo/retriever.py
    - src/finreason/program/__init__.py
    - src/finreason/program/equivalence.py
    - src/finreason/program/execute.py
    - src/finreason/program/grammar.py
    - src/finreason/program/operators.py
    - src/finreason/program/syntax.py
    - src/finreason/training/ensemble.py
    - src/finreason/training/examples.py
    - src/finreason/training/loop.py
    - src/finreason/training/muon.py
    - src/finreason/training/objectives/negatives.py
    - src/finreason/training/objectives/retriever.py
    - src/finreason/training/processes.py
    - src/finreason/training/synthetic
    - src/finreason/training/threads.py
    outs:
    - models/retriever
    - reports/training/retriever.csv
  generator:
    cmd: ./run stage generator
    deps:
    - data/prepared/train.jsonl
    - data/prepared/holdout.jsonl
    - models/retriever
    - data/plan/generator.json
    - src/finreason/answering/candidates.py
    - src/finreason/datasets/benchmarks/finqa_text.py
    - src/finreason/datasets/records.py
    - src/finreason/datasets/written
    - src/finreason/documents/page.py
    - src/finreason/documents/periods.py
    - src/finreason/features/history.py
    - src/finreason/features/inputs.py
    - src/finreason/features/items.py
    - src/finreason/features/lexicon.py
    - src/finreason/features/page_view.py
    - src/finreason/features/query.py
    - src/finreason/features/sentence_lists.py
    - src/finreason/features/table_view.py
    - src/finreason/features/vocabulary.py
    - src/finreason/features/words.py
    - src/finreason/models/batch.py
    - src/finreason/models/decoding
    - src/finreason/models/design.py
    - src/finreason/models/legacy
    - src/finreason/models/numpy/encoder.py
    - src/finreason/models/numpy/layers.py
    - src/finreason/models/numpy/loading.py
    - src/finreason/models/numpy/pointer.py
    - src/finreason/models/retrieval.py
    - src/finreason/models/torch/encoder.py
    - src/finreason/models/torch/generator.py
    - src/finreason/models/torch/pretrained.py
    - src/finreason/models/torch/retriever.py
    - src/finreason/models/torch/storage.py
    - src/finreason/numeric.py
    - src/finreason/pipeline/apollo/generator.py
    - src/finreason/program/__init__.py
    - src/finreason/program/augment.py
    - src/finreason/program/equivalence.py
    - src/finreason/program/execute.py
    - src/finreason/program/grammar.py
    - src/finreason/program/operators.py
    - src/finreason/program/syntax.py
    - src/finreason/training/ensemble.py
    - src/finreason/training/examples.py
    - src/finreason/training/loop.py
    - src/finreason/training/muon.py
    - src/finreason/training/objectives/generator.py
    - src/finreason/training/objectives/holdout.py
    - src/finreason/training/objectives/likelihood.py
    - src/finreason/training/processes.py
    - src/finreason/training/synthetic
    - src/finreason/training/targets.py
    - src/finreason/training/threads.py
    outs:
    - models/generator
    - reports/training/generator.csv
  consistency:
    cmd: ./run stage consistency
    deps:
    - data/prepared/train.jsonl
    - data/prepared/holdout.jsonl
    - models/retriever
    - models/generator
    - data/plan/consistency.json
    - src/finreason/answering/candidates.py
    - src/finreason/datasets/benchmarks/finqa_text.py
    - src/finreason/datasets/records.py
    - src/finreason/datasets/written
    - src/finreason/documents/page.py
    - src/finreason/documents/periods.py
    - src/finreason/features/history.py
    - src/finreason/features/inputs.py
    - src/finreason/features/items.py
    - src/finreason/features/lexicon.py
    - src/finreason/features/page_view.py
    - src/finreason/features/query.py
    - src/finreason/features/sentence_lists.py
    - src/finreason/features/table_view.py
    - src/finreason/features/vocabulary.py
    - src/finreason/features/words.py
    - src/finreason/models/batch.py
    - src/finreason/models/decoding
    - src/finreason/models/design.py
    - src/finreason/models/legacy
    - src/finreason/models/numpy/encoder.py
    - src/finreason/models/numpy/layers.py
    - src/finreason/models/numpy/loading.py
    - src/finreason/models/numpy/pointer.py
    - src/finreason/models/retrieval.py
    - src/finreason/models/torch/encoder.py
    - src/finreason/models/torch/generator.py
    - src/finreason/models/torch/pretrained.py
    - src/finreason/models/torch/retriever.py
    - src/finreason/models/torch/storage.py
    - src/finreason/numeric.py
    - src/finreason/pipeline/apollo/consistency.py
    - src/finreason/program/__init__.py
    - src/finreason/program/augment.py
    - src/finreason/program/equivalence.py
    - src/finreason/program/execute.py
    - src/finreason/program/grammar.py
    - src/finreason/program/operators.py
    - src/finreason/program/syntax.py
    - src/finreason/training/ensemble.py
    - src/finreason/training/examples.py
    - src/finreason/training/loop.py
    - src/finreason/training/muon.py
    - src/finreason/training/objectives/consistency.py
    - src/finreason/training/objectives/holdout.py
    - src/finreason/training/objectives/likelihood.py
    - src/finreason/training/processes.py
    - src/finreason/training/synthetic
    - src/finreason/training/targets.py
    - src/finreason/training/threads.py
    outs:
    - models/consistency
    - reports/training/consistency.csv
  lines:
    cmd: ./run stage lines
    deps:
    - data/filings
    - src/finreason/packaged/lines/parser
    - data/plan/lines.json
    - src/finreason/datasets/benchmarks/finqa_text.py
    - src/finreason/datasets/filings/store.py
    - src/finreason/documents/figures.py
    - src/finreason/documents/page.py
    - src/finreason/documents/periods.py
    - src/finreason/documents/report.py
    - src/finreason/documents/series.py
    - src/finreason/documents/tags.py
    - src/finreason/features
    - src/finreason/models/batch.py
    - src/finreason/models/bundle.py
    - src/finreason/models/decoding/choices.py
    - src/finreason/models/decoding/prefix_features.py
    - src/finreason/models/decoding/problem.py
    - src/finreason/models/design.py
    - src/finreason/models/legacy
    - src/finreason/models/line_retriever.py
    - src/finreason/models/numpy/encoder.py
    - src/finreason/models/numpy/layers.py
    - src/finreason/models/numpy/pointer.py
    - src/finreason/models/numpy/storage.py
    - src/finreason/models/question_parser.py
    - src/finreason/models/reranker.py
    - src/finreason/models/retrieval.py
    - src/finreason/models/torch/encoder.py
    - src/finreason/models/torch/generator.py
    - src/finreason/models/torch/line_retriever.py
    - src/finreason/models/torch/pretrained.py
    - src/finreason/models/torch/question_parser.py
    - src/finreason/models/torch/retriever.py
    - src/finreason/models/torch/storage.py
    - src/finreason/models/word_vectors.py
    - src/finreason/numeric.py
    - src/finreason/ops/registry/__init__.py
    - src/finreason/ops/registry/direct.py
    - src/finreason/ops/registry/relocation.py
    - src/finreason/pipeline/apollo/lines.py
    - src/finreason/program/__init__.py
    - src/finreason/program/equivalence.py
    - src/finreason/program/execute.py
    - src/finreason/program/grammar.py
    - src/finreason/program/operators.py
    - src/finreason/program/syntax.py
    - src/finreason/training/lines
    - src/finreason/training/loop.py
    - src/finreason/training/muon.py
    - src/finreason/training/questions
    - src/finreason/training/threads.py
    outs:
    - models/lines
  bundle:
    cmd: ./run stage bundle
    deps:
    - data/raw/manifest.json
    - data/prepared/train.jsonl
    - data/prepared/holdout.jsonl
    - models/retriever
    - models/consistency
    - models/lines
    - data/plan/bundle.json
    - data/plan/profile.json
    - src/finreason/answering/candidates.py
    - src/finreason/answering/confidence.py
    - src/finreason/answering/engine.py
    - src/finreason/answering/reranking.py
    - src/finreason/datasets/benchmarks/finqa_text.py
    - src/finreason/datasets/filings/store.py
    - src/finreason/datasets/records.py
    - src/finreason/datasets/written
    - src/finreason/documents/figures.py
    - src/finreason/documents/page.py
    - src/finreason/documents/periods.py
    - src/finreason/documents/report.py
    - src/finreason/documents/tags.py
    - src/finreason/features/history.py
    - src/finreason/features/inputs.py
    - src/finreason/features/items.py
    - src/finreason/features/lexicon.py
    - src/finreason/features/page_view.py
    - src/finreason/features/query.py
    - src/finreason/features/sentence_lists.py
    - src/finreason/features/table_view.py
    - src/finreason/features/vocabulary.py
    - src/finreason/features/words.py
    - src/finreason/models/batch.py
    - src/finreason/models/bundle.py
    - src/finreason/models/decoding
    - src/finreason/models/design.py
    - src/finreason/models/legacy
    - src/finreason/models/numpy
    - src/finreason/models/reranker.py
    - src/finreason/models/reranker_features.py
    - src/finreason/models/retrieval.py
    - src/finreason/models/torch/encoder.py
    - src/finreason/models/torch/generator.py
    - src/finreason/models/torch/pretrained.py
    - src/finreason/models/torch/reranker.py
    - src/finreason/models/torch/retriever.py
    - src/finreason/models/torch/storage.py
    - src/finreason/numeric.py
    - src/finreason/pipeline/apollo/bundle.py
    - src/finreason/program/__init__.py
    - src/finreason/program/augment.py
    - src/finreason/program/equivalence.py
    - src/finreason/program/execute.py
    - src/finreason/program/grammar.py
    - src/finreason/program/operators.py
    - src/finreason/program/syntax.py
    - src/finreason/training/assemble.py
    - src/finreason/training/examples.py
    - src/finreason/training/loop.py
    - src/finreason/training/muon.py
    - src/finreason/training/objectives/reranker.py
    - src/finreason/training/regression.py
    - src/finreason/training/synthetic
    - src/finreason/training/threads.py
    outs:
    - models/bundle
  evaluate:
    cmd: ./run stage evaluate
    deps:
    - data/prepared/train.jsonl
    - data/prepared/holdout.jsonl
    - data/prepared/dev.jsonl
    - data/filings
    - models/bundle
    - data/plan/retriever.json
    - data/plan/generator.json
    - data/plan/consistency.json
    - data/plan/bundle.json
    - src/finreason/answering/__init__.py
    - src/finreason/answering/answer.py
    - src/finreason/answering/answerer.py
    - src/finreason/answering/candidates.py
    - src/finreason/answering/confidence.py
    - src/finreason/answering/engine.py
    - src/finreason/answering/explanation.py
    - src/finreason/answering/prompted.py
    - src/finreason/answering/reranking.py
    - src/finreason/answering/scope.py
    - src/finreason/answering/search.py
    - src/finreason/answering/subject.py
    - src/finreason/answering/units.py
    - src/finreason/answering/working
    - src/finreason/datasets/benchmarks/finqa_text.py
    - src/finreason/datasets/filings/facts.py
    - src/finreason/datasets/filings/pins.py
    - src/finreason/datasets/filings/pins.tsv
    - src/finreason/datasets/filings/store.py
    - src/finreason/datasets/records.py
    - src/finreason/datasets/written
    - src/finreason/documents/figures.py
    - src/finreason/documents/page.py
    - src/finreason/documents/periods.py
    - src/finreason/documents/report.py
    - src/finreason/documents/series.py
    - src/finreason/documents/tags.py
    - src/finreason/evaluation/__init__.py
    - src/finreason/evaluation/calibration.py
    - src/finreason/evaluation/filings
    - src/finreason/evaluation/folds.py
    - src/finreason/evaluation/resampling.py
    - src/finreason/evaluation/results.py
    - src/finreason/evaluation/scoring.py
    - src/finreason/evaluation/summary.py
    - src/finreason/features
    - src/finreason/models/batch.py
    - src/finreason/models/bundle.py
    - src/finreason/models/decoding
    - src/finreason/models/design.py
    - src/finreason/models/legacy
    - src/finreason/models/line_retriever.py
    - src/finreason/models/llm.py
    - src/finreason/models/numpy
    - src/finreason/models/question_parser.py
    - src/finreason/models/reranker.py
    - src/finreason/models/reranker_features.py
    - src/finreason/models/retrieval.py
    - src/finreason/models/torch/encoder.py
    - src/finreason/models/torch/generator.py
    - src/finreason/models/torch/pretrained.py
    - src/finreason/models/torch/reranker.py
    - src/finreason/models/torch/retriever.py
    - src/finreason/models/torch/storage.py
    - src/finreason/models/word_vectors.py
    - src/finreason/numeric.py
    - src/finreason/pipeline/apollo/evaluate.py
    - src/finreason/program/__init__.py
    - src/finreason/program/augment.py
    - src/finreason/program/equivalence.py
    - src/finreason/program/execute.py
    - src/finreason/program/grammar.py
    - src/finreason/program/operators.py
    - src/finreason/program/syntax.py
    - src/finreason/training/assemble.py
    - src/finreason/training/ensemble.py
    - src/finreason/training/examples.py
    - src/finreason/training/folds.py
    - src/finreason/training/loop.py
    - src/finreason/training/muon.py
    - src/finreason/training/objectives
    - src/finreason/training/processes.py
    - src/finreason/training/regression.py
    - src/finreason/training/synthetic
    - src/finreason/training/targets.py
    - src/finreason/training/threads.py
    outs:
    - reports/evaluation
  register:
    cmd: ./run stage register
    deps:
    - data/prepared
    - data/filings
    - models/retriever
    - models/generator
    - models/consistency
    - models/bundle
    - reports/evaluation/results.jsonl
    - reports/evaluation/folds
    - src/finreason/pipeline/apollo/register.py
    outs:
    - reports/registration.json:
        persist: true
  arith_plan:
    cmd: ./run stage arith_plan
    deps:
    - params.yaml
    - data/choice.yaml
    - src/finreason/models/bundle.py
    - src/finreason/ops/registry/__init__.py
    - src/finreason/ops/registry/direct.py
    - src/finreason/ops/registry/relocation.py
    - src/finreason/ops/runs/outside.py
    - src/finreason/pipeline/arith/plan.py
    outs:
    - data/arith/plan
  arith_fetch:
    cmd: ./run stage arith_fetch
    deps:
    - data/arith/plan/fetch.json
    - src/finreason/arith/data/pins.py
    - src/finreason/datasets/fetch.py
    - src/finreason/datasets/filings/pins.py
    - src/finreason/datasets/filings/pins.tsv
    - src/finreason/datasets/filings/store.py
    - src/finreason/datasets/records.py
    - src/finreason/documents/figures.py
    - src/finreason/documents/page.py
    - src/finreason/documents/report.py
    - src/finreason/documents/tags.py
    - src/finreason/pipeline/arith/fetch.py
    outs:
    - data/arith/raw
  arith_data:
    cmd: ./run stage arith_data
    deps:
    - data/arith/plan/data.json
    - data/arith/raw
    - data/incoming
    - src/finreason/arith/data/written
    - src/finreason/arith/calculator.py
    - src/finreason/arith/data
    - src/finreason/arith/grounding.py
    - src/finreason/arith/postfix.py
    - src/finreason/arith/quantities.py
    - src/finreason/arith/trees.py
    - src/finreason/datasets/benchmarks
    - src/finreason/datasets/evidence.py
    - src/finreason/datasets/fetch.py
    - src/finreason/datasets/filings/pins.py
    - src/finreason/datasets/filings/pins.tsv
    - src/finreason/datasets/filings/store.py
    - src/finreason/datasets/records.py
    - src/finreason/datasets/stated.py
    - src/finreason/documents/figures.py
    - src/finreason/documents/numerals.py
    - src/finreason/documents/page.py
    - src/finreason/documents/periods.py
    - src/finreason/documents/report.py
    - src/finreason/documents/tags.py
    - src/finreason/numeric.py
    - src/finreason/pipeline/arith/data.py
    - src/finreason/pipeline/data/incoming.py
    - src/finreason/program/__init__.py
    - src/finreason/program/equivalence.py
    - src/finreason/program/execute.py
    - src/finreason/program/infix.py
    - src/finreason/program/operators.py
    - src/finreason/program/syntax.py
    outs:
    - data/arith/sets
  arith_validate:
    cmd: ./run stage arith_validate
    deps:
    - data/arith/sets
    - expectations/arithmetic.json
    - src/finreason/arith/calculator.py
    - src/finreason/arith/data/examples.py
    - src/finreason/arith/data/expressions.py
    - src/finreason/arith/data/overlap.py
    - src/finreason/arith/data/problems.py
    - src/finreason/arith/data/questions.py
    - src/finreason/arith/data/sets.py
    - src/finreason/arith/data/wordings.py
    - src/finreason/arith/grounding.py
    - src/finreason/arith/postfix.py
    - src/finreason/arith/quantities.py
    - src/finreason/arith/trees.py
    - src/finreason/datasets/records.py
    - src/finreason/documents/figures.py
    - src/finreason/documents/numerals.py
    - src/finreason/documents/page.py
    - src/finreason/numeric.py
    - src/finreason/ops/validation/data_docs.py
    - src/finreason/ops/validation/suites.py
    - src/finreason/pipeline/arith/validate.py
    - src/finreason/program/__init__.py
    - src/finreason/program/equivalence.py
    - src/finreason/program/execute.py
    - src/finreason/program/infix.py
    - src/finreason/program/operators.py
    - src/finreason/program/syntax.py
    outs:
    - reports/arith/validation
  arith_module:
    cmd: ./run stage arith_module
    deps:
    - data/arith/plan/module.json
    - data/arith/sets
    - reports/arith/validation
    - src/finreason/arith/calculator.py
    - src/finreason/arith/converter.py
    - src/finreason/arith/data/examples.py
    - src/finreason/arith/train_module.py
    - src/finreason/arith/weights.py
    - src/finreason/datasets/benchmarks/finqa_text.py
    - src/finreason/datasets/records.py
    - src/finreason/documents/page.py
    - src/finreason/documents/periods.py
    - src/finreason/features/history.py
    - src/finreason/features/inputs.py
    - src/finreason/features/items.py
    - src/finreason/features/lexicon.py
    - src/finreason/features/page_view.py
    - src/finreason/features/query.py
    - src/finreason/features/sentence_lists.py
    - src/finreason/features/table_view.py
    - src/finreason/features/vocabulary.py
    - src/finreason/features/words.py
    - src/finreason/models/batch.py
    - src/finreason/models/decoding/choices.py
    - src/finreason/models/decoding/prefix_features.py
    - src/finreason/models/decoding/problem.py
    - src/finreason/models/design.py
    - src/finreason/models/legacy
    - src/finreason/models/numpy/encoder.py
    - src/finreason/models/numpy/layers.py
    - src/finreason/models/numpy/pointer.py
    - src/finreason/models/retrieval.py
    - src/finreason/models/torch/encoder.py
    - src/finreason/models/torch/generator.py
    - src/finreason/models/torch/pretrained.py
    - src/finreason/models/torch/retriever.py
    - src/finreason/models/torch/storage.py
    - src/finreason/numeric.py
    - src/finreason/pipeline/arith/module.py
    - src/finreason/program/__init__.py
    - src/finreason/program/equivalence.py
    - src/finreason/program/execute.py
    - src/finreason/program/grammar.py
    - src/finreason/program/operators.py
    - src/finreason/program/syntax.py
    - src/finreason/training/loop.py
    - src/finreason/training/muon.py
    - src/finreason/training/threads.py
    outs:
    - models/arith/module
  arith_adapters:
    cmd: ./run stage arith_adapters
    deps:
    - data/arith/plan/adapters.json
    - data/arith/sets
    - models/arith/module
    - src/finreason/answering/answer.py
    - src/finreason/arith/calculator.py
    - src/finreason/arith/converter.py
    - src/finreason/arith/data/examples.py
    - src/finreason/arith/grounding.py
    - src/finreason/arith/language.py
    - src/finreason/arith/model.py
    - src/finreason/arith/postfix.py
    - src/finreason/arith/quantities.py
    - src/finreason/arith/readings.py
    - src/finreason/arith/scoring.py
    - src/finreason/arith/side
    - src/finreason/arith/tiny.py
    - src/finreason/arith/train_adapters.py
    - src/finreason/arith/train_module.py
    - src/finreason/arith/trees.py
    - src/finreason/arith/weights.py
    - src/finreason/arith/writing.py
    - src/finreason/datasets/benchmarks/finqa_text.py
    - src/finreason/datasets/records.py
    - src/finreason/documents/figures.py
    - src/finreason/documents/numerals.py
    - src/finreason/documents/page.py
    - src/finreason/documents/periods.py
    - src/finreason/evaluation/__init__.py
    - src/finreason/evaluation/calibration.py
    - src/finreason/evaluation/resampling.py
    - src/finreason/evaluation/results.py
    - src/finreason/evaluation/scoring.py
    - src/finreason/evaluation/summary.py
    - src/finreason/features/history.py
    - src/finreason/features/inputs.py
    - src/finreason/features/items.py
    - src/finreason/features/lexicon.py
    - src/finreason/features/page_view.py
    - src/finreason/features/query.py
    - src/finreason/features/sentence_lists.py
    - src/finreason/features/table_view.py
    - src/finreason/features/vocabulary.py
    - src/finreason/features/words.py
    - src/finreason/models/batch.py
    - src/finreason/models/bundle.py
    - src/finreason/models/decoding/choices.py
    - src/finreason/models/decoding/prefix_features.py
    - src/finreason/models/decoding/problem.py
    - src/finreason/models/design.py
    - src/finreason/models/legacy
    - src/finreason/models/numpy/encoder.py
    - src/finreason/models/numpy/layers.py
    - src/finreason/models/numpy/pointer.py
    - src/finreason/models/retrieval.py
    - src/finreason/models/torch/encoder.py
    - src/finreason/models/torch/generator.py
    - src/finreason/models/torch/pretrained.py
    - src/finreason/models/torch/retriever.py
    - src/finreason/models/torch/storage.py
    - src/finreason/numeric.py
    - src/finreason/pipeline/arith/adapters.py
    - src/finreason/program/__init__.py
    - src/finreason/program/equivalence.py
    - src/finreason/program/execute.py
    - src/finreason/program/grammar.py
    - src/finreason/program/operators.py
    - src/finreason/program/syntax.py
    - src/finreason/training/loop.py
    - src/finreason/training/muon.py
    - src/finreason/training/processes.py
    - src/finreason/training/regression.py
    - src/finreason/training/threads.py
    outs:
    - models/arith/bundle
  arith_evaluate:
    cmd: ./run stage arith_evaluate
    deps:
    - data/arith/sets
    - models/arith/bundle
    - src/finreason/answering/answer.py
    - src/finreason/arith/calculator.py
    - src/finreason/arith/converter.py
    - src/finreason/arith/data/examples.py
    - src/finreason/arith/grounding.py
    - src/finreason/arith/language.py
    - src/finreason/arith/model.py
    - src/finreason/arith/postfix.py
    - src/finreason/arith/quantities.py
    - src/finreason/arith/readings.py
    - src/finreason/arith/scoring.py
    - src/finreason/arith/side/inputs.py
    - src/finreason/arith/side/network.py
    - src/finreason/arith/side/search.py
    - src/finreason/arith/side/states.py
    - src/finreason/arith/side/steps.py
    - src/finreason/arith/train_module.py
    - src/finreason/arith/trees.py
    - src/finreason/arith/weights.py
    - src/finreason/arith/writing.py
    - src/finreason/datasets/benchmarks/finqa_text.py
    - src/finreason/datasets/records.py
    - src/finreason/documents/figures.py
    - src/finreason/documents/numerals.py
    - src/finreason/documents/page.py
    - src/finreason/documents/periods.py
    - src/finreason/evaluation/__init__.py
    - src/finreason/evaluation/calibration.py
    - src/finreason/evaluation/resampling.py
    - src/finreason/evaluation/results.py
    - src/finreason/evaluation/scoring.py
    - src/finreason/evaluation/summary.py
    - src/finreason/features/history.py
    - src/finreason/features/inputs.py
    - src/finreason/features/items.py
    - src/finreason/features/lexicon.py
    - src/finreason/features/page_view.py
    - src/finreason/features/query.py
    - src/finreason/features/sentence_lists.py
    - src/finreason/features/table_view.py
    - src/finreason/features/vocabulary.py
    - src/finreason/features/words.py
    - src/finreason/models/batch.py
    - src/finreason/models/bundle.py
    - src/finreason/models/decoding/choices.py
    - src/finreason/models/decoding/prefix_features.py
    - src/finreason/models/decoding/problem.py
    - src/finreason/models/design.py
    - src/finreason/models/legacy
    - src/finreason/models/numpy/encoder.py
    - src/finreason/models/numpy/layers.py
    - src/finreason/models/numpy/pointer.py
    - src/finreason/models/retrieval.py
    - src/finreason/models/torch/encoder.py
    - src/finreason/models/torch/generator.py
    - src/finreason/models/torch/pretrained.py
    - src/finreason/models/torch/retriever.py
    - src/finreason/models/torch/storage.py
    - src/finreason/numeric.py
    - src/finreason/pipeline/arith/evaluate.py
    - src/finreason/program/__init__.py
    - src/finreason/program/equivalence.py
    - src/finreason/program/execute.py
    - src/finreason/program/grammar.py
    - src/finreason/program/operators.py
    - src/finreason/program/syntax.py
    - src/finreason/training/loop.py
    - src/finreason/training/muon.py
    - src/finreason/training/regression.py
    - src/finreason/training/threads.py
    outs:
    - reports/arith/evaluation
  arith_register:
    cmd: ./run stage arith_register
    deps:
    - data/arith/sets
    - models/arith/bundle
    - reports/arith/evaluation
    - src/finreason/pipeline/arith/register.py
    outs:
    - reports/arith/registration:
        persist: true
metrics:
- reports/validation.json
- reports/filings.json
- reports/evaluation/metrics.json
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
    y:
      reports/evaluation/coverage.json: accuracy
- Accuracy by slice:
    template: bar_horizontal
    x: accuracy
    y:
      reports/evaluation/slices.json: slice
