"""The files that make up a brain, read into typed specs. Nothing here touches the database."""

from workflows.format.definition import BrainDefinition, FileKind, ListedFile
from workflows.format.folder import Folder
from workflows.format.knowledge import BlueprintEntrySpec, BlueprintSpec, SkillBookSpec, SkillSpec
from workflows.format.loading import LoadedBrain, load_brain
from workflows.format.manifest import GradingScale, Manifest
from workflows.format.problems import InvalidBrain, Problem
from workflows.format.tools import ConnectorSpec, ParameterSpec, ToolSpec
from workflows.format.workflow import InputTool, WorkflowSpec

__all__ = [
    "BlueprintEntrySpec",
    "BlueprintSpec",
    "BrainDefinition",
    "ConnectorSpec",
    "FileKind",
    "Folder",
    "GradingScale",
    "InputTool",
    "InvalidBrain",
    "ListedFile",
    "LoadedBrain",
    "Manifest",
    "ParameterSpec",
    "Problem",
    "SkillBookSpec",
    "SkillSpec",
    "ToolSpec",
    "WorkflowSpec",
    "load_brain",
]
