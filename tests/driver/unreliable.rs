//! Stands in for the Vulkan loader, and passes everything on to the real one, at `REAL_LOADER`.
//!
//! A call fails once when a file of its name is in `DRIVER_FOLDER`. The file `calls` there lists what is created and destroyed.
#![cfg(target_os = "linux")]

use std::collections::BTreeMap;
use std::ffi::{CStr, CString, c_char, c_int};
use std::io::Write;
use std::path::PathBuf;
use std::sync::Mutex;

unsafe extern "C" {
    fn dlopen(path: *const c_char, flags: c_int) -> usize;
    fn dlsym(library: usize, name: *const c_char) -> usize;
}

/// Every watched function takes at most six handles, numbers or pointers, and those all travel in registers.
type Function = unsafe extern "C" fn(usize, usize, usize, usize, usize, usize) -> isize;
type Finder = unsafe extern "C" fn(usize, *const c_char) -> usize;

const OUT_OF_DEVICE_MEMORY: isize = -2;
const DEVICE_LOST: isize = -4;
const SURFACE_LOST: isize = -1_000_000_000;

/// In a `VkBufferCreateInfo`.
const USAGE_OFFSET: usize = 32;
const ONLY_TO_COPY_FROM: u32 = 1;

static REAL: Mutex<BTreeMap<String, usize>> = Mutex::new(BTreeMap::new());

fn file(name: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("DRIVER_FOLDER").unwrap()).join(name)
}

fn real(name: &str) -> usize {
    REAL.lock().unwrap()[name]
}

macro_rules! watched {
    ($($name:literal => $error:expr),*) => {
        [$(($name, {
            unsafe extern "C" fn call(a: usize, b: usize, c: usize, d: usize, e: usize, f: usize) -> isize {
                if std::fs::remove_file(file($name)).is_ok() {
                    return $error;
                }
                let mut calls = std::fs::File::options().create(true).append(true).open(file("calls")).unwrap();
                calls.write_all(concat!($name, "\n").as_bytes()).unwrap();
                if $name == "vkCreateBuffer" && unsafe { *((b + USAGE_OFFSET) as *const u32) } != ONLY_TO_COPY_FROM {
                    calls.write_all(b"buffers that are not for uploads\n").unwrap();
                }
                unsafe { std::mem::transmute::<usize, Function>(real($name))(a, b, c, d, e, f) }
            }
            call as Function
        })),*]
    };
}

unsafe fn wrapped(finder: usize, owner: usize, name: *const c_char) -> usize {
    let watched = watched!(
        "vkQueueSubmit" => DEVICE_LOST, "vkWaitSemaphores" => DEVICE_LOST,
        "vkAcquireNextImageKHR" => SURFACE_LOST, "vkQueuePresentKHR" => SURFACE_LOST,
        "vkCreateComputePipelines" => OUT_OF_DEVICE_MEMORY, "vkCreateGraphicsPipelines" => OUT_OF_DEVICE_MEMORY, "vkDestroyPipeline" => 0,
        "vkCreateBuffer" => OUT_OF_DEVICE_MEMORY, "vkDestroyBuffer" => 0,
        "vkCreateImage" => OUT_OF_DEVICE_MEMORY, "vkDestroyImage" => 0,
        "vkAllocateDescriptorSets" => OUT_OF_DEVICE_MEMORY, "vkFreeDescriptorSets" => 0
    );
    let found = unsafe { std::mem::transmute::<usize, Finder>(finder)(owner, name) };
    let name = unsafe { CStr::from_ptr(name) }.to_str().unwrap();
    let own = match watched.iter().find(|(watched, _)| *watched == name) {
        _ if found == 0 => return 0,
        Some((_, function)) => *function as usize,
        None if name == "vkGetDeviceProcAddr" => find_for_device as Finder as usize,
        None => return found,
    };
    REAL.lock().unwrap().insert(name.into(), found);
    own
}

unsafe extern "C" fn find_for_device(device: usize, name: *const c_char) -> usize {
    unsafe { wrapped(real("vkGetDeviceProcAddr"), device, name) }
}

#[unsafe(export_name = "vkGetInstanceProcAddr")]
unsafe extern "C" fn find_for_instance(instance: usize, name: *const c_char) -> usize {
    let path = CString::new(std::env::var("REAL_LOADER").unwrap()).unwrap();
    unsafe {
        wrapped(
            dlsym(dlopen(path.as_ptr(), 2), c"vkGetInstanceProcAddr".as_ptr()),
            instance,
            name,
        )
    }
}
