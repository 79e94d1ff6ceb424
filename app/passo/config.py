"""The server's settings. Each field is read from a PASSO_* environment variable."""

from typing import Annotated, Literal

from pydantic import Field, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

MAX_WORKERS = 256


class Config(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="PASSO_", env_ignore_empty=True)

    host: str = Field("127.0.0.1", description="address to listen on")
    port: int = Field(8000, ge=0, le=65535, description="port to listen on")
    workers: int | None = Field(
        None, ge=1, le=MAX_WORKERS, description="server processes; by default one for each core, up to 8"
    )
    root_path: str = Field("", description="path prefix that a proxy strips, such as /passo")

    title: str = Field("", description="the course's name, shown on the catalogue")
    language: Literal["en", "pt-BR"] | None = Field(None, description="used instead of the browser's")
    lessons: Annotated[list[str], NoDecode] = Field([], description="slugs to list; by default all")

    max_steps: int = Field(250_000, ge=1, description="steps in one run")
    max_seconds: float = Field(10, gt=0, description="processor time for one computation")
    max_export_seconds: float = Field(180, gt=0, description="processor time for one export or worksheet")
    max_run_bytes: int = Field(96 * 2**20, ge=1024, description="memory for one run")
    max_export_steps: int = Field(100_000, ge=1, description="steps in one exported file")
    max_message_bytes: int = Field(8 * 2**20, ge=1024, description="size of a request or a socket message")
    max_socket_rate: float = Field(300, ge=1, description="requests a second on one socket")
    max_tasks: int = Field(2000, ge=1, description="computations waiting in one worker")
    max_long_runs: int = Field(16, ge=1, description="long runs waiting in one worker")
    max_upload_bytes: int = Field(48 * 2**20, ge=1024, description="large requests in hand in one worker")
    io_timeout_seconds: float = Field(30, gt=0, description="wait for a stalled upload or reader")
    cache_bytes: int = Field(168 * 2**20, ge=2**20, description="cached runs and frames in one worker")

    @field_validator("lessons", mode="before")
    @classmethod
    def _split_slugs(cls, slugs: str | list[str]) -> list[str]:
        return slugs.replace(",", " ").split() if isinstance(slugs, str) else slugs

    @field_validator("root_path")
    @classmethod
    def _normalize_root_path(cls, path: str) -> str:
        """Give `path` a leading slash and no trailing slash."""
        return f"/{path.strip('/')}".rstrip("/")
