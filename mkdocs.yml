# `make docs` builds this. Paths start at the repository's root: see tools/mkdocs_hooks.py.
site_name: seagent
site_dir: build/docs
use_directory_urls: false # so that the pages also open straight from disk
hooks: [tools/mkdocs_hooks.py]
extra_css: [docs/site.css]

strict: true
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: material
  font: false # the theme would load its fonts from a third party
  features: [content.code.copy, navigation.footer, navigation.sections, search.highlight]
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
      toggle: {icon: material/weather-night, name: Switch to dark mode}
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      toggle: {icon: material/weather-sunny, name: Switch to light mode}

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true
      # The same anchors as GitHub makes.
      slugify: !!python/object/apply:pymdownx.slugs.slugify {kwds: {case: lower}}

nav:
  - Overview: README.md
  - Guides:
      - docs/guides/predictions.md
      - docs/guides/compare.md
      - docs/guides/harbor.md
      - docs/guides/private-benchmark.md
      - docs/guides/episodes.md
      - docs/guides/cluster.md
      - docs/guides/answers-in-ci.md
      - docs/guides/extending.md
  - Benchmarks and grading:
      - docs/running.md
      - docs/families.md
      - docs/harbor.md
      - docs/verdicts.md
      - docs/inspecting.md
      - docs/mining.md
      - docs/converting.md
      - docs/formats.md
  - Agents and models:
      - docs/installed.md
      - docs/agents.md
      - docs/solving.md
      - docs/localization.md
      - docs/models.md
  - Questions about code:
      - docs/questions.md
      - docs/names.md
  - Programming:
      - docs/client.md
      - docs/python.md
      - docs/api.md
  - Operating:
      - docs/kubernetes.md
      - docs/github.md
      - docs/settings.md
      - docs/limits.md
  - The project:
      - docs/architecture.md
      - docs/benchmarks.md
      - CONTRIBUTING.md
  - Reference:
      - docs/reference/commands.md
      - docs/reference/settings.md
      - docs/reference/client.md
      - docs/reference/rpc.md
