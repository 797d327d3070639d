//! The misses on AMD's OpenCL whose causes have been worked out.

const WRONG_CODE: &str = "AMD's runtime answers a call with another status than the test expects";

/// A part of the name of the program and its case, a part of what is printed, and the cause.
const KNOWN: &[(&str, &str, &str)] = &[
    ("api-build-program: ", "CL_INVALID_BUILD_OPTIONS", WRONG_CODE),
    ("api-create-buffer: ", "CL_INVALID_VALUE if values specified in flags", WRONG_CODE),
    ("api-create-command-queue: ", "CL_INVALID_VALUE if values specified in properties", WRONG_CODE),
    ("api-create-context: ", "CL_INVALID_PROPERTY", WRONG_CODE),
    ("api-create-context-from-type: ", "CL_INVALID_PROPERTY", WRONG_CODE),
    ("api-create-kernel: ", "CL_INVALID_PROGRAM_EXECUTABLE", WRONG_CODE),
    ("api-create-kernels-in-program: ", "CL_INVALID_PROGRAM_EXECUTABLE", WRONG_CODE),
    ("api-create-sampler: ", "when no devices support images", WRONG_CODE),
    ("api-set-kernel-arg: ", "CL_INVALID_SAMPLER", WRONG_CODE),
    ("api-get-extension-function-address-for-platform: ", "not a valid platform", WRONG_CODE),
    ("api-get-kernel-arg-info: ", "CL_KERNEL_ARG_INFO_NOT_AVAILABLE", WRONG_CODE),
    ("api-get-kernel-work-group-info: ", "if device is NULL", WRONG_CODE),
    ("api-link-program: ", "CL_INVALID_OPERATION", WRONG_CODE),
    (
        "api-create-program-with-binary: ",
        "CL_INVALID_KERNEL_NAME",
        "the test makes a kernel of a program that it has not built",
    ),
    ("api-enqueue-fill-image: ", "", "AMD's runtime crashes on the null origin that the test gives"),
    (
        "api-get-command-queue-info: ",
        "CL_QUEUE_SIZE",
        "the test asks a host's queue for what only a device's has",
    ),
    (
        "api-get-device-info: ",
        "should contains 'OpenCL 1.1'",
        "the test expects the device to name OpenCL 1.1",
    ),
    (
        "api-get-kernel-info: ",
        "CL_KERNEL_ATTRIBUTES",
        "AMD's runtime gives a kernel's attributes one byte more than the test expects",
    ),
    (
        "use-sub-buffer-in-kernel: ",
        "clCreateSubBuffer",
        "the test's offset of 100 lacks the device's alignment",
    ),
    ("amax: iHAMAX", "", "the test's reference gives the index 0 for every input in half precision"),
    (
        "generated_tests/",
        "incompatible pointer types",
        "with AMD's comgr, Clang 22 refuses the test's mismatched pointers",
    ),
];

pub fn cause(name: &str, output: &str) -> Option<&'static str> {
    KNOWN.iter().find(|(part, symptom, _)| name.contains(part) && output.contains(symptom)).map(|it| it.2)
}
