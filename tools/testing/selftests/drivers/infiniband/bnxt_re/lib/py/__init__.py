# SPDX-License-Identifier: GPL-2.0
"""The library of the fault tests.

On an emulated CPU it takes up to seconds to start a program or to import a large module, such as
re, pathlib or subprocess. So the library talks to the kernel and to the adapter model itself.
"""
