# Rules of the study stage.


def study_files(city):
    return []
