# Rules of the forecast stage.


def forecast_files(city):
    return []
