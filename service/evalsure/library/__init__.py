"""Operations called from Python: keywords become a request, which this process or a server answers."""
