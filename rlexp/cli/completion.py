"""What the shell offers on Tab. Nothing is imported until it asks."""

from glob import escape, glob


def bundled(incomplete: str) -> list[str]:
    from rlexp.spec.bundled import bundled_specs

    return [name for name in bundled_specs() if name.startswith(incomplete)]


def specs(incomplete: str) -> list[str]:
    files = (
        path for end in ("*.yaml", "*.yml", "*/*.yaml") for path in glob(escape(incomplete) + end)
    )
    return [*sorted(files), *bundled(incomplete)]


def names(incomplete: str) -> list[str]:
    from rlexp.registry.catalogue import catalogue

    parts = {name for kind in catalogue().values() for name in kind if name.startswith(incomplete)}
    return [*sorted(parts), *bundled(incomplete)]


def keys(incomplete: str) -> list[str]:
    from rlexp.registry.catalogue import catalogue
    from rlexp.spec.options import Options

    found = set(Options.parameters())
    for kind, parts in catalogue().items():
        found |= {
            f"{kind}.{key}" for part in parts.values() for key in ("name", *part.parameters())
        }
    return sorted(key for key in found if key.startswith(incomplete))
