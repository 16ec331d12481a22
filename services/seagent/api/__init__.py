"""The public Python API, which `seagent` hands on. docs/python.md shows it at work."""

from seagent.api.classic import get_model_report
from seagent.api.projects import Evaluation, create_vector_store, evaluate
from seagent.core.errors import SeagentError
from seagent.project.info import ProjectInfo
from seagent.project.project import Project
from seagent.project.vector_store import Document, VectorStore
from seagent.qa.suites import add_test_case

__all__ = [
    "Document",
    "Evaluation",
    "Project",
    "ProjectInfo",
    "SeagentError",
    "VectorStore",
    "add_test_case",
    "create_vector_store",
    "evaluate",
    "get_model_report",
]
