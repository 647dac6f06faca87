from finreason.documents.report import page_report

__all__ = ["page_report"]
