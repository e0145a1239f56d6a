"""The identity check: does the tissue agree with the patients that the maps give it?"""
