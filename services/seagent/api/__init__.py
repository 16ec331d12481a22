"""The names in `seagent.__all__` that need the whole package. docs/python.md describes them."""

from seagent.compat.evaluating import Evaluation as Evaluation
from seagent.compat.evaluating import evaluate as evaluate
from seagent.compat.model_report import get_model_report as get_model_report
from seagent.compat.project import Project as Project
from seagent.compat.vector_store import Document as Document
from seagent.compat.vector_store import VectorStore as VectorStore
from seagent.compat.vector_store import create_vector_store as create_vector_store
from seagent.core.errors import SeagentError as SeagentError
from seagent.github.projects import ProjectInfo as ProjectInfo
from seagent.qa.suites import add_test_case as add_test_case
