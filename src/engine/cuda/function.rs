//! CUDA functions that can be launched only with the arguments that they declare.

use std::marker::PhantomData;

use cudarc::driver::sys::CUdevice_attribute::*;
use cudarc::driver::sys::CUdeviceptr;
use cudarc::driver::sys::CUfunction_attribute::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
use cudarc::driver::{CudaFunction, CudaSlice, DevicePtr, DeviceRepr, LaunchArgs, LaunchConfig};

use super::device::Gpu;
use super::program::Program;
use crate::base::error::Result;
#[cfg(feature = "window")]
use crate::engine::profile::Resources;

/// The arguments of one kind of CUDA function. [`arguments`] declares such a type.
pub(super) trait Arguments {
    /// The names of the function's parameters, in order.
    const PARAMETERS: &[&str];

    /// Adds each argument to a launch, in the same order.
    fn push<'a>(&'a self, launch: &mut LaunchArgs<'a>);

    /// Whether these are the arguments of a program's function with this name.
    fn suit(program: &Program, name: &str) -> bool {
        program.parameters(name).as_deref() == Some(Self::PARAMETERS)
    }
}

/// Declares a struct of [`Arguments`] for the precision `T`. Its fields have the names and the
/// order of the function's parameters.
macro_rules! arguments {
    ($(#[$doc:meta])* $visibility:vis struct $name:ident<T> { $($field:ident: $kind:ty,)+ }) => {
        $(#[$doc])*
        $visibility struct $name<T> {
            $($visibility $field: $kind,)+
        }

        impl<T: DeviceReal> $crate::engine::cuda::function::Arguments for $name<T> {
            const PARAMETERS: &[&str] = &[$(stringify!($field)),+];

            fn push<'a>(&'a self, launch: &mut cudarc::driver::LaunchArgs<'a>) {
                $(cudarc::driver::PushKernelArg::arg(launch, &self.$field);)+
            }
        }
    };
}
pub(super) use arguments;

/// The address of a buffer of `T` on the GPU, which a function receives as a `T*`.
#[repr(transparent)]
pub(super) struct Address<T>(CUdeviceptr, PhantomData<T>);

// SAFETY: it has the layout of a device pointer.
unsafe impl<T> DeviceRepr for Address<T> {}

impl<T> Address<T> {
    pub fn of(buffer: &CudaSlice<T>) -> Self {
        Self(buffer.device_ptr(buffer.stream()).0, PhantomData)
    }

    pub fn null() -> Self {
        Self(0, PhantomData)
    }

    /// The address of one of a buffer's elements.
    pub fn of_element(buffer: &CudaSlice<T>, index: usize) -> Self {
        let element = buffer.slice(index..=index);
        Self(element.device_ptr(buffer.stream()).0, PhantomData)
    }
}

/// A loaded CUDA function that takes the arguments `A`.
pub(super) struct Function<A> {
    handle: CudaFunction,
    /// The threads across and up in each block.
    threads: [usize; 2],
    /// The shared memory that each block gets, besides what the function declares.
    shared_bytes: usize,
    arguments: PhantomData<fn(A)>,
}

impl<A: Arguments> Function<A> {
    /// Loads a program's function, to run in blocks of `threads` threads across and up.
    pub fn load(gpu: &Gpu, program: &Program, name: &str, threads: [usize; 2]) -> Result<Self> {
        assert!(A::suit(program, name), "`{name}` takes other arguments");
        Ok(Self {
            handle: gpu.function(program, name)?,
            threads,
            shared_bytes: 0,
            arguments: PhantomData,
        })
    }

    /// Gives each block this much shared memory, which may be all that the GPU allows.
    pub fn with_shared_bytes(self, gpu: &Gpu, shared_bytes: usize) -> Result<Self> {
        // Other engines share the function, so its limit is raised as far as any of them can need.
        let limit = gpu.attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)?;
        let attribute = CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
        self.handle.set_attribute(attribute, limit as i32)?;
        Ok(Self {
            shared_bytes,
            ..self
        })
    }

    /// Queues the function, with this many blocks across and up.
    ///
    /// # Safety
    ///
    /// Each address must be that of a live buffer, as large as the function takes it to be.
    pub unsafe fn launch(&self, gpu: &Gpu, blocks: [usize; 2], arguments: &A) -> Result<()> {
        let mut launch = gpu.stream.launch_builder(&self.handle);
        arguments.push(&mut launch);
        // SAFETY: `load` checked that these are its arguments. The caller vouches for the buffers.
        unsafe { launch.launch(self.config(blocks)) }?;
        Ok(())
    }

    /// Like [`Self::launch`], but all the blocks run at once, so that they can wait for each other.
    /// It is an error if the GPU cannot hold them all.
    ///
    /// # Safety
    ///
    /// The same as for [`Self::launch`].
    pub unsafe fn launch_cooperative(
        &self,
        gpu: &Gpu,
        blocks: [usize; 2],
        arguments: &A,
    ) -> Result<()> {
        let mut launch = gpu.stream.launch_builder(&self.handle);
        arguments.push(&mut launch);
        // SAFETY: `load` checked that these are its arguments. The caller vouches for the buffers.
        unsafe { launch.launch_cooperative(self.config(blocks)) }?;
        Ok(())
    }

    fn config(&self, blocks: [usize; 2]) -> LaunchConfig {
        let dimensions = |[x, y]: [usize; 2]| (x as u32, y as u32, 1);
        LaunchConfig {
            grid_dim: dimensions(blocks),
            block_dim: dimensions(self.threads),
            shared_mem_bytes: self.shared_bytes as u32,
        }
    }

    /// How many blocks of the function a multiprocessor runs at once.
    pub fn blocks_per_multiprocessor(&self, gpu: &Gpu) -> Result<usize> {
        gpu.context.bind_to_thread()?;
        let threads = (self.threads[0] * self.threads[1]) as u32;
        let blocks = self.handle.occupancy_max_active_blocks_per_multiprocessor(
            threads,
            self.shared_bytes,
            None,
        )?;
        Ok(blocks as usize)
    }

    /// What the function occupies of a multiprocessor.
    #[cfg(feature = "window")]
    pub fn resources(&self, gpu: &Gpu, pass: &'static str) -> Result<Resources> {
        let threads = self.blocks_per_multiprocessor(gpu)? * self.threads[0] * self.threads[1];
        let most_threads = gpu.attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR)?;
        Ok(Resources {
            pass,
            registers: self.handle.num_regs()? as usize,
            shared_bytes: self.handle.shared_size_bytes()? as usize + self.shared_bytes,
            spilled_bytes: self.handle.local_size_bytes()? as usize,
            occupancy: threads as f64 / most_threads as f64,
        })
    }
}
