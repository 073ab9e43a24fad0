"""One reader for each label format.

Each has `read(source)`, which yields what that format's files in the source say: an Entry for each
image, and a Problem for what belongs to no one image.
"""
