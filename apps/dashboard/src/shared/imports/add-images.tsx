import { FolderInput, FolderUp, ImagePlus, ImageUp, Plus, SlidersHorizontal } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { useCollection } from '@/api/collection';
import { usePermission } from '@/api/role';
import { Button } from '@/components/button';
import { Menu, MenuItem } from '@/components/menu';
import { Empty } from '@/components/states';
import { useShortcuts } from '@/lib/shortcuts';
import { DirectoryDialog } from '@/shared/imports/directory-dialog';
import { UploadDialog } from '@/shared/imports/upload-dialog';
import { chooseAndUpload } from '@/shared/imports/uploads';

interface AddActions {
  importDirectory: () => void;
  uploadFiles: () => void;
  uploadDirectory: () => void;
  dialog: ReactNode;
}

function useAddActions(): AddActions {
  const { name } = useCollection();
  const [picking, setPicking] = useState(false);
  return {
    importDirectory: () => setPicking(true),
    uploadFiles: () => void chooseAndUpload(name, { multiple: true }),
    uploadDirectory: () => void chooseAndUpload(name, { webkitdirectory: true }),
    dialog: picking && <DirectoryDialog onClose={() => setPicking(false)} />,
  };
}

export function AddImagesMenu(): ReactNode {
  const { importDirectory, uploadFiles, uploadDirectory, dialog } = useAddActions();
  const [isChoosingOptions, setChoosingOptions] = useState(false);
  useShortcuts('Collection', [
    {
      keys: 'shift+o',
      label: 'Import a folder on the server',
      run: importDirectory,
      enabled: usePermission('admin'),
    },
    { keys: 'shift+i', label: 'Upload images', run: uploadFiles, enabled: usePermission('curator') },
  ]);
  return (
    <>
      <Menu
        trigger={
          <Button icon={Plus} needs="curator" className="max-sm:w-8 max-sm:px-0">
            <span className="max-sm:sr-only">Add images</span>
          </Button>
        }
      >
        <MenuItem icon={FolderInput} keys="shift+o" needs="admin" onSelect={importDirectory}>
          Import a folder on the server…
        </MenuItem>
        <MenuItem icon={ImageUp} keys="shift+i" onSelect={uploadFiles}>
          Upload images or a zip…
        </MenuItem>
        <MenuItem icon={FolderUp} onSelect={uploadDirectory}>
          Upload a folder…
        </MenuItem>
        <MenuItem icon={SlidersHorizontal} onSelect={() => setChoosingOptions(true)}>
          Upload with a prefix, or replace…
        </MenuItem>
      </Menu>
      {isChoosingOptions && <UploadDialog onClose={() => setChoosingOptions(false)} />}
      {dialog}
    </>
  );
}

/** What an empty collection shows. */
export function NoImagesYet(): ReactNode {
  const { importDirectory, uploadFiles, dialog } = useAddActions();
  return (
    <>
      <Empty
        icon={ImagePlus}
        title="No images yet"
        actions={
          <>
            <Button variant="primary" icon={FolderInput} needs="admin" onClick={importDirectory}>
              Import a folder
            </Button>
            <Button icon={ImageUp} needs="curator" onClick={uploadFiles}>
              Upload images
            </Button>
          </>
        }
      >
        Drop images, whole folders or zip archives on this page, or import a folder that the server can read.
      </Empty>
      {dialog}
    </>
  );
}
