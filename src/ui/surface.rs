//! Makes the surface that a window's frames are presented to.

use std::sync::Arc;

use winit::window::Window;

type Made = Result<wgpu::Surface<'static>, wgpu::CreateSurfaceError>;

pub fn create(instance: &wgpu::Instance, window: &Arc<Window>) -> Made {
    let surface = instance.create_surface(window.clone());
    #[cfg(target_os = "linux")]
    let surface = surface.or_else(|error| through_xcb(instance, window).unwrap_or(Err(error)));
    surface
}

/// winit's X11 windows are Xlib's, and some Vulkan drivers, such as SwiftShader, take only XCB's.
#[cfg(target_os = "linux")]
fn through_xcb(instance: &wgpu::Instance, window: &Window) -> Option<Made> {
    use winit::raw_window_handle::{
        HasDisplayHandle, HasWindowHandle, RawDisplayHandle, RawWindowHandle, XcbDisplayHandle,
        XcbWindowHandle,
    };
    let (RawDisplayHandle::Xlib(display), RawWindowHandle::Xlib(handle)) = (
        window.display_handle().ok()?.as_raw(),
        window.window_handle().ok()?.as_raw(),
    ) else {
        return None;
    };
    let library = x11_dl::xlib_xcb::Xlib_xcb::open().ok()?;
    let id = u32::try_from(handle.window).ok()?.try_into().ok()?;
    // SAFETY: the display is open, and `Canvas` drops its surface before its window.
    unsafe {
        let connection = (library.XGetXCBConnection)(display.display?.as_ptr().cast());
        let display = XcbDisplayHandle::new(std::ptr::NonNull::new(connection), display.screen);
        Some(
            instance.create_surface_unsafe(wgpu::SurfaceTargetUnsafe::RawHandle {
                raw_display_handle: Some(display.into()),
                raw_window_handle: XcbWindowHandle::new(id).into(),
            }),
        )
    }
}
