from reposketch.cli.reporting import ANY_ORDER, reporting

__all__ = ["ANY_ORDER", "reporting"]
