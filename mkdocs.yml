site_name: boundkit
strict: true
use_directory_urls: false  # so that the built pages also open as files
exclude_docs: "*.py"
hooks: [docs/reference/listings.py]
theme:
  name: readthedocs
  highlightjs: false  # it would be loaded from elsewhere
markdown_extensions: [tables, pymdownx.superfences]
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [.]
          options:
            docstring_style: numpy
            docstring_section_style: list
            show_root_heading: true
            show_source: false
            show_bases: false
            separate_signature: true
            merge_init_into_class: true
            inherited_members: true
            members_order: source
            filters: ["!^_"]
nav:
  - index.md
  - tutorial.md
  - Prove or break a claim: [proving.md, probability.md, theories.md, certificates.md]
  - Check a paper: [papers.md, paper-reading.md, latex.md]
  - Bound a trained classifier: [risk.md, forests.md, auditing.md, bounds.md, testing.md, files.md]
  - Rerun the three papers: [results.md, lean.md, worst-cases.md, estimators.md, compare.md, own-results.md]
  - Look up: [glossary.md, command-line.md, limits.md, benchmarks.md, architecture.md]
  - Reference:
      - reference/index.md
      - reference/claims.md
      - reference/classifiers.md
      - reference/bounds.md
      - reference/catalogue.md
      - reference/testing.md
      - reference/reductions.md
      - reference/worst-cases.md
      - reference/theorems.md
      - reference/output.md
      - reference/commands.md
      - reference/kernel.md
