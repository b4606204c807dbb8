from hypothesis import strategies as st
from lxml import etree

from unstencil.papers.encoded_collection import EncodedCollection
from unstencil.signatures.published.skeleton import skeleton


def _element(name, attribute, children):
    return f"<{name}{attribute}>{''.join(children)}</{name}>"


def _elements(children):
    return st.builds(_element, st.sampled_from(["aa", "bb", "cc"]), st.sampled_from(["", ' k=""']), children)


documents = st.recursive(_elements(st.just([])), lambda inner: _elements(st.lists(inner, max_size=4)), max_leaves=8)


def tags(text):
    return skeleton(etree.fromstring(text, etree.XMLParser(huge_tree=True, remove_comments=True)))


def encoded(scheme, *texts):
    return EncodedCollection([tags(text) for text in texts], [f"doc{n}" for n in range(len(texts))], scheme)
