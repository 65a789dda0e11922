site_name: stanceframe
site_description: Find who is on which side of an online debate.
site_dir: build/site
# The built pages also open from a folder, with no server.
use_directory_urls: false
hooks: [docs/hooks.py]
exclude_docs: |
  *.py
  __pycache__/
watch: [README.md, CHANGELOG.md]

validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: readthedocs
  # Code is coloured when the site is built, so no script is fetched.
  highlightjs: false
  navigation_depth: 2
extra_css: [site.css]

markdown_extensions:
  - pymdownx.highlight:
      noclasses: true
      extend_pygments_lang: [{name: console, lang: bash}]
  - pymdownx.superfences
  - toc: {permalink: true, toc_depth: 3}

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            docstring_style: null
            extensions: [docs/hooks.py:CommentsAsDocstrings]
            inherited_members: true
            members_order: source
            merge_init_into_class: true
            filters: ["!^_"]
            separate_signature: true
            show_if_no_docstring: true
            show_root_full_path: false
            show_root_heading: true
            show_signature_annotations: true
            show_source: false
            signature_crossrefs: true

nav:
  - Home: index.md
  - Getting started:
      - start.md
      - suitability.md
      - ethics.md
      - glossary.md
  - Tasks:
      - inputs.md
      - links.md
      - reddit.md
      - results.md
      - labels.md
      - llm.md
      - debates.md
      - camps.md
      - findings.md
      - evaluation.md
      - studies.md
      - settings.md
      - scale.md
      - relations.md
      - neural.md
      - max-cut.md
      - plugins.md
  - How it works:
      - accuracy.md
      - confidence.md
      - stem.md
      - solvers.md
      - performance.md
  - Reference:
      - commands.md
      - components.md
      - columns.md
      - formats.md
      - platforms.md
      - repairs.md
      - api.md
      - interface.md
  - Project:
      - development.md
      - changelog.md
