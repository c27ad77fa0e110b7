// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Part of kernels.inl.hpp.

const DescriptorKernels DESCRIPTORS = {};
