# Rules of the report.


def report_files():
    return []
