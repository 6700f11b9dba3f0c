import six

TEXT = six.text_type
