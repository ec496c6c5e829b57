"""The files that make up a brain, read into typed specs. Nothing here touches the database."""

from brains.definition import BrainDefinition, FileKind, ListedFile
from brains.folder import Folder
from brains.knowledge import BlueprintEntrySpec, BlueprintSpec, SkillBookSpec, SkillSpec
from brains.loading import LoadedBrain, load_brain
from brains.manifest import GradingScale, Manifest
from brains.problems import InvalidBrain, Problem
from brains.tools import ConnectorSpec, ParameterSpec, ToolSpec
from brains.workflow import InputTool, WorkflowSpec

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
