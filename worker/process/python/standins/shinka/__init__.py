"""A stand-in for the part of ShinkaEvolve that evaluators import. The rest is found where it is installed."""

from pkgutil import extend_path

__path__ = extend_path(__path__, __name__)
