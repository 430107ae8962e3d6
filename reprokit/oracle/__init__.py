"""Answer the one question that every job asks: does this fail here?"""
