"""The algorithms, as generators that yield a step after each operation.

Comments such as `# [tag] text` are the pseudocode that the site shows. A step names the tag that it ran.
"""
